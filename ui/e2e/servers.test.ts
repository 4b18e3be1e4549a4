import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { EVERYTHING, goTo, openApp } from "./harness";

const row = (page: Page, name: string) => page.locator(`[data-server="${name}"]`).innerText();
const details = (page: Page) => page.getByRole("region", { name: "Server details" });

test("a switch changes the state and the file, and keeps its comments", async () => {
  const config = `# My servers\nservers:\n  everything:\n    command: ${EVERYTHING} # for tests\n    enabled: true\n`;
  const { page, engine } = await openApp(config);
  const toggle = page.getByRole("switch", { name: "everything" });
  await expect.poll(() => row(page, "everything")).toContain("Connected");

  await toggle.click();
  await expect.poll(() => row(page, "everything")).toContain("Off");
  expect(await toggle.isChecked()).toBe(false);
  expect(engine.readConfig()).toBe(config.replace("enabled: true", "enabled: false"));

  await toggle.press("Space");
  await expect.poll(() => row(page, "everything")).toContain("Connected");
  expect(engine.readConfig()).toBe(config);
});

test("a server saved to the file appears with its tools, and restarts", async () => {
  const { page, engine } = await openApp();
  await goTo(page, "Servers");
  await page.getByText(engine.file).waitFor();

  engine.writeConfig(`servers: {everything: {command: ${EVERYTHING}}}\n`);
  await page.getByRole("textbox", { name: "Filter tools" }).fill("get_sum");
  const tools = page.getByRole("list", { name: "Tools" }).getByRole("listitem");
  await expect.poll(() => tools.allInnerTexts()).toEqual([expect.stringMatching(/^everything\.get_sum\(a/)]);

  const process = () =>
    details(page)
      .getByText(/process \d+/)
      .innerText();
  const before = await process();
  await page.getByRole("button", { name: "Restart" }).click();
  await expect.poll(process).not.toBe(before);
});

test("a failed server shows its reason and its stderr", async () => {
  const { page } = await openApp(`servers:
  broken: {command: sh, args: [-c, "echo no licence found >&2; exit 3"]}
  missing: {command: no-such-program}
`);
  await expect.poll(() => row(page, "broken")).toContain("Failed");
  const stderr = page.getByRole("region", { name: "Standard error" });
  await expect.poll(() => stderr.innerText()).toContain("no licence found");

  await page.getByRole("button", { name: /^missing/ }).click();
  await expect.poll(() => details(page).getByRole("alert").innerText()).toContain("no-such-program");
});

test("the list filters and moves from the keyboard", async () => {
  const entries = ["alpha", "beta", "betamax"].map((name) => `  ${name}: {command: sh, enabled: false}\n`);
  const { page } = await openApp(`servers:\n${entries.join("")}`);
  await page.getByRole("switch", { name: "alpha" }).waitFor();

  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("BET");
  expect(await page.getByRole("switch").count()).toBe(2);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  expect(await details(page).getByRole("heading").first().innerText()).toBe("betamax");
});
