import { expect, test } from "vitest";
import { audit } from "./audit";
import { openApp } from "./harness";
import { box, button, command, confirm, dialog, press, region, texts } from "./page";

const CONFIG = `servers:
  tool: {command: sh, args: [-c, 'printf %s "$KEY" > seen'], env: {KEY: "\${keyring:TOOL_KEY}"}}
`;

test("a needed secret is flagged, set, replaced and deleted, and never shown", async () => {
  const { page, engine } = await openApp(CONFIG);
  const listed = () => texts(region(page, "Secrets").locator(".setting"));
  await command(page, "manage secrets");
  await expect.poll(listed).toEqual([expect.stringMatching(/^TOOL_KEY Needed by tool Not set/)]);
  await audit(page, "the secrets", false);

  for (const [verb, secret] of [
    ["Set", "first-value"],
    ["Replace", "second-value"],
  ] as const) {
    await button(page, `${verb} TOOL_KEY`).click();
    expect(await page.getByLabel("Value").inputValue()).toBe("");
    await page.getByLabel("Value").fill(secret);
    await confirm(page, verb);
    await expect.poll(() => engine.read("seen")).toBe(secret);
    expect(await page.content()).not.toContain(secret);
  }
  expect(await listed()).toEqual([expect.stringContaining("In a file that only you can read")]);

  await button(page, "Delete TOOL_KEY").click();
  await confirm(page, "Delete");
  await expect.poll(listed).toEqual([expect.stringContaining("Not set")]);
});

test("a new secret's dialog stays open until its name is one that the store takes", async () => {
  const { page } = await openApp();
  await command(page, "manage secrets");
  await button(page, "New secret").click();
  await box(page, "Name").fill("two words");
  await page.getByLabel("Value").fill("some-value");
  await press(page, "Enter");
  expect(await dialog(page).getByRole("alert").innerText()).toContain("cannot name a secret");
  await audit(page, "a refused secret", false);

  await box(page, "Name").fill("SPARE");
  await confirm(page, "Set");
  expect(await region(page, "Secrets").innerText()).toContain("SPARE");
});
