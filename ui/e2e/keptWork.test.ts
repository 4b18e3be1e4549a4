import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { openChat } from "./chatPage";
import { openApp, openPage, startEngine } from "./harness";
import { box, button, command, goTo, press, rows, tab, write } from "./page";

const CONFIG = "snippets:\n  answer: {body: 6 * 7}\n";

async function leaveWorkUnsaved(page: Page) {
  await box(page, "Message").fill("not sent yet");
  await goTo(page, "Console");
  await write(box(page, "Python code"), "unsent = 1");
  await goTo(page, "Snippets");
  await write(box(page, "Snippet body"), "7 * 8");
  await goTo(page, "Servers");
  await button(page, "Add a server").click();
  await box(page, "Name").fill("half_typed");
  await goTo(page, "Settings");
  await tab(page, "Dark");
}

async function expectWorkKept(page: Page) {
  await page.locator("html[data-theme=dark]").waitFor();
  await goTo(page, "Chat");
  expect(await box(page, "Message").inputValue()).toBe("not sent yet");
  await goTo(page, "Console");
  expect(await box(page, "Python code").innerText()).toBe("unsent = 1");
  await goTo(page, "Servers");
  expect(await box(page, "Name").inputValue()).toBe("half_typed");
  await button(page, "Add a server").click();
  expect(await rows(page, "Servers").count()).toBe(2);
  await goTo(page, "Snippets");
  expect(await box(page, "Snippet body").innerText()).toBe("7 * 8");
}

type Engine = Awaited<ReturnType<typeof startEngine>>;

/** The bytes of the engine's database files, as text. */
async function storedText(engine: Engine): Promise<string> {
  const { data_dir } = JSON.parse(await engine.cli("status", "--format", "json"));
  const files = readdirSync(data_dir, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => readFileSync(join(data_dir, name), "latin1")).join("");
}

/** The page's last save outlives it, so a restart has to wait for `lastSaved` to arrive. */
async function leaveAndRestart(page: Page, engine: Engine, lastSaved: string): Promise<Page> {
  await page.goto("about:blank");
  await expect.poll(async () => (await storedText(engine)).includes(lastSaved)).toBe(true);
  return openPage(await engine.restart());
}

test("drafts survive a reload, and one that was saved does not come back", async () => {
  const { page, engine } = await openChat({ config: CONFIG });
  await leaveWorkUnsaved(page);
  await page.reload();
  await expectWorkKept(page);

  await press(page, "Mod+s");
  await page.getByRole("img", { name: "Unsaved" }).first().waitFor({ state: "detached" });
  engine.writeConfig(CONFIG);
  await page.reload();
  await goTo(page, "Snippets");
  await expect.poll(() => box(page, "Snippet body").innerText()).toBe("6 * 7");
});

test("they survive a new start of `pegboard ui` too, with what was typed just before the page closed", async () => {
  const { page, engine } = await openChat({ config: CONFIG });
  await leaveWorkUnsaved(page);
  await goTo(page, "Console");
  await write(box(page, "Python code"), "typed_last = 1");

  const again = await leaveAndRestart(page, engine, "typed_last");
  await goTo(again, "Console");
  expect(await box(again, "Python code").innerText()).toBe("typed_last = 1");
  await write(box(again, "Python code"), "unsent = 1");
  await expectWorkKept(again);
});

test("First start stays skipped at a new address", async () => {
  const engine = await startEngine("servers: {}\n");
  const page = await openPage(engine.url);
  await page.getByRole("button", { name: /^Skip/ }).click();
  await box(await leaveAndRestart(page, engine, "dismissed"), "Python code").waitFor();
});

test("a draft is kept without the key that was typed into it", async () => {
  const { page, engine } = await openApp();
  await command(page, "add a server");
  await box(page, "Name of variable 1").fill("API_KEY");
  await box(page, "Value of variable 1").fill("tok-0123456789");
  await box(page, "Name").fill("half_typed");
  await page.reload();
  await goTo(page, "Servers");
  expect(await box(page, "Name").inputValue()).toBe("half_typed");
  expect(await box(page, "Value of variable 1").inputValue()).toBe("");

  const stored = await storedText(engine);
  expect([stored.includes("half_typed"), stored.includes("tok-0123456789")]).toEqual([true, false]);
});
