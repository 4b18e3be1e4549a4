import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { EVERYTHING, goTo, openApp } from "./harness";

const WITH_SERVER = `servers: {everything: {command: ${EVERYTHING}}}\n`;

const editor = (page: Page) => page.getByRole("textbox", { name: "Python code" });
const result = (page: Page) => page.getByRole("region", { name: "Result" });
const status = (page: Page) => result(page).getByRole("status").first().innerText();
const value = (page: Page) => page.getByRole("textbox", { name: "Value text" }).innerText();

async function run(page: Page, code: string) {
  await editor(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(code);
  await page.keyboard.press("ControlOrMeta+Enter");
}

test("a first start opens on an example that runs", async () => {
  const { page } = await openApp();
  await page.getByRole("button", { name: "Run", exact: true }).click();

  await expect.poll(() => status(page)).toBe("Done");
  expect(JSON.parse(await value(page)).packs.ot).toBeGreaterThan(0);
  expect(await page.getByRole("list", { name: "Tool calls" }).innerText()).toContain("ot.tools");
  expect(await result(page).innerText()).toMatch(/\d+ tokens/);
});

test("printed text and a big integer arrive intact, and survive another view", async () => {
  const { page } = await openApp();
  await run(page, 'print("hello")\n{"id": 2**63 + 1}');
  const expected = '{\n  "id": 9223372036854775809\n}';
  expect(await value(page)).toBe(expected);
  expect(await page.getByRole("textbox", { name: "Printed text" }).innerText()).toBe("hello");

  await goTo(page, "Servers");
  await page.getByText("No servers yet").waitFor();
  await goTo(page, "Console");
  expect(await editor(page).innerText()).toContain("2**63 + 1");
  expect(await value(page)).toBe(expected);
});

test("an error shows its line, in the result and in the editor", async () => {
  const { page } = await openApp();
  await run(page, "total = 1\n\ntotal / 0");

  expect(await result(page).getByRole("alert").innerText()).toMatch(/ZeroDivisionError[\s\S]*Line 3/);
  expect(await status(page)).toBe("Failed");
  expect(await page.locator(".cm-error-line").innerText()).toBe("total / 0");
});

test("a long call shows progress, Esc cancels it, and the next run works", async () => {
  const { page } = await openApp(WITH_SERVER);
  await goTo(page, "Console");
  await run(page, "everything.trigger_long_running_operation(duration=600, steps=3000)");
  expect(await page.getByRole("progressbar").innerText()).toContain("of 3,000");

  await page.keyboard.press("Escape");
  await expect.poll(() => status(page)).toBe("Cancelled");
  await run(page, "6 * 7");
  expect(await value(page)).toBe("42");
});

test("markup in a result stays text", async () => {
  const { page } = await openApp();
  const markup = "<img src=x><b>bold</b>";
  await run(page, `print("${markup}")\n"${markup}"`);
  expect(await value(page)).toBe(markup);
  expect(await result(page).locator("img[src], b").count()).toBe(0);

  await run(page, `raise ValueError("${markup}")`);
  expect(await result(page).getByRole("alert").innerText()).toContain(markup);
  expect(await result(page).locator("img[src], b").count()).toBe(0);
});

test("packs, tools and parameters complete, and an image is drawn", async () => {
  const { page } = await openApp(WITH_SERVER);
  await page.getByRole("list", { name: "Tools" }).waitFor();
  await goTo(page, "Console");
  await editor(page).press("ControlOrMeta+a");
  for (const [typed, option] of [
    ["everyt", /^everything/],
    [".get_su", /^get_sum$/],
    ["(", /^b=$/],
  ] as const) {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: option }).click();
  }
  expect(await editor(page).innerText()).toBe("everything.get_sum(b=)");

  await run(page, "everything.get_tiny_image()");
  const image = result(page).getByRole("img", { name: "Returned by the run" });
  await expect.poll(() => image.evaluate((node: HTMLImageElement) => node.naturalWidth)).toBeGreaterThan(0);
});

test("a large value is read in pages", async () => {
  const { page } = await openApp();
  await run(page, '"\\n".join(f"row {n}" for n in range(1, 40001))');
  expect(await value(page)).toMatch(/^row 1\n/);

  await page.getByRole("button", { name: "Next page" }).click();
  await expect.poll(() => value(page)).toMatch(/^row 501\n/);
  await page.getByRole("button", { name: "Previous page" }).click();
  await expect.poll(() => value(page)).toMatch(/^row 1\n/);
});
