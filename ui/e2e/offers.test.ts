import { expect, test } from "vitest";
import { audit, MARKUP } from "./audit";
import { openApp, WITH_SERVER } from "./harness";
import { box, button, confirm, press, region, tab } from "./page";

test("a resource is read, and so is one made from a template", async () => {
  const { page } = await openApp(WITH_SERVER);
  await tab(page, "Resources");
  await page.getByRole("button", { name: /architecture\.md/ }).click();
  expect(await box(page, "Content").innerText()).toContain("Architecture");
  await audit(page, "a resource", false);
  await confirm(page, "Close");

  await box(page, "Filter resources").fill("dynamic/text");
  await page.getByRole("button", { name: /\{resourceId\}/ }).click();
  await box(page, "URI").fill("demo://resource/dynamic/text/7");
  await press(page, "Enter");
  expect(await box(page, "Content").innerText()).toContain("Resource 7");
});

test("a prompt is filled in and fetched", async () => {
  const { page } = await openApp(WITH_SERVER);
  await tab(page, "Prompts");
  await page.getByRole("button", { name: /^args-prompt/ }).click();
  expect(await button(page, "Get the prompt").isDisabled()).toBe(true);
  await box(page, "city").fill(MARKUP);
  await button(page, "Get the prompt").click();
  expect(await box(page, "Content").innerText()).toContain(`weather in ${MARKUP}`);
  await audit(page, "a prompt");
});

test("the log follows the wire from call to call, and across a restart", async () => {
  const { page, engine } = await openApp(WITH_SERVER);
  const log = () => region(page, "Log").innerText();
  await tab(page, "Log");
  await expect.poll(log).toContain("Starting default");
  expect(await log()).not.toContain("tools/list");

  await page.getByRole("checkbox", { name: "Wire messages" }).check();
  for (const message of ["first", MARKUP]) {
    await engine.cli("run", `everything.echo(message="${message}")`);
    await expect.poll(log).toContain(`Echo: ${message}`);
  }
  await audit(page, "the log");
  await button(page, "Restart").click();
  await expect.poll(async () => (await log()).split("Starting default").length - 1).toBe(2);
});
