import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { audit, MARKUP } from "./audit";
import { fixture, openApp } from "./harness";
import { box, button, command, confirm, dialog, goTo, press, region, rows, texts, value } from "./page";

const row = (page: Page, pack: string) =>
  rows(page, "Packs").filter({ has: page.locator(`strong:text-is("${pack}")`) });
const details = (page: Page) => region(page, "Pack details");

test("the user's own packs come first, and the keys step over the headings", async () => {
  const { page } = await openApp(
    `tools_dir: [tools/*.py]\nservers: {probe: {command: x, enabled: false}}\n`,
    {
      "tools/mine.py": "def one():\n    return 1\n",
    },
  );
  await goTo(page, "Packs");
  await expect
    .poll(async () => (await texts(rows(page, "Packs"))).slice(0, 8))
    .toEqual([
      "Your Python packs",
      "mine 1",
      "one",
      "Your servers",
      "probe Off",
      "Built in",
      "brave br Needs a key",
      "context7 c7 Needs a key",
    ]);
  const title = () => page.getByRole("heading", { level: 2 }).first().innerText();
  for (const [key, selected] of Object.entries({ End: "webfetch", Home: "mine", ArrowDown: "mine.one" })) {
    await press(page, key);
    await expect.poll(title).toBe(selected);
  }
  await press(page, "ArrowDown");
  await expect.poll(title).toBe("probe");
  expect(await details(page).getByRole("switch").count()).toBe(0);
  await press(page, "ArrowUp");
  await expect.poll(title).toBe("mine.one");
  await box(page, "Search tools").fill("rg");
  await expect.poll(title).toBe("ripgrep");
});

test("a built-in pack is switched off and on, but not ot", async () => {
  const { page, engine } = await openApp();
  const think = () => engine.cli("run", 'util.think(thought="hm")');
  await goTo(page, "Packs");
  await row(page, "ot").click();
  await page.getByRole("list", { name: "Tools" }).waitFor();
  expect(await page.getByRole("switch", { name: "ot", exact: true }).count()).toBe(0);

  await box(page, "Search tools").fill("util");
  await page.getByRole("switch", { name: "util", exact: true }).click();
  await row(page, "util").getByText("Off").waitFor();
  await expect(think()).rejects.toThrow("util");
  await audit(page, "a pack that is off", false);
  await page.getByRole("list", { name: "Tools" }).getByRole("button", { name: "think" }).click();
  await button(page, "Switch it on").click();
  await button(page, "Switch it on").waitFor({ state: "detached" });
  expect(await think()).toBe("hm");
});

test("a missing key is saved in place, and never shown", async () => {
  const { page, engine } = await openApp();
  await goTo(page, "Packs");
  await row(page, "brave").click();
  const need = region(page, "Needs BRAVE_API_KEY");
  const field = need.getByLabel("BRAVE_API_KEY");
  expect(await need.innerText()).toContain("https://");
  expect(await field.getAttribute("type")).toBe("password");
  await audit(page, "a missing key", false);
  await field.fill("made-up-value");
  await field.press("Enter");
  await need.waitFor({ state: "detached" });
  expect(await row(page, "brave").innerText()).not.toContain("Needs");
  expect(await engine.cli("secret", "list")).toContain("BRAVE_API_KEY");
  expect(engine.readConfig() + (await page.content())).not.toContain("made-up-value");
});

test("a missing program is found by checking again", async () => {
  const { page, engine } = await openApp("python: ./later/python\ntools_dir: [tools/*.py]\n", {
    "tools/mine.py": "def one():\n    return 1\n",
  });
  await goTo(page, "Packs");
  await button(page, "Check again").click();
  await page.getByText("is still not").waitFor();
  await audit(page, "a missing program", false);
  mkdirSync(join(engine.home, "later"));
  writeFileSync(join(engine.home, "later/python"), '#!/bin/sh\nexec python3 "$@"\n', { mode: 0o755 });
  await button(page, "Check again").click();
  await page.getByRole("switch", { name: "mine.one" }).waitFor();
  expect(await button(page, "Check again").count()).toBe(0);
});

test("a new Python pack shows its file, greets, and follows its switch and its file", async () => {
  const { page, engine } = await openApp(`servers: {probe: ${fixture("probe")}}\n`);
  await command(page, "new python pack");
  await box(page, "Name").fill("file");
  await press(page, "Enter");
  expect(await dialog(page).getByRole("alert").innerText()).toContain("already named");
  await audit(page, "a new pack", false);
  await box(page, "Name").fill("notes");
  await confirm(page, "Create");
  const file = join(engine.home, "tools/notes.py");
  expect(await region(page, "File").innerText()).toContain(file);

  await details(page)
    .getByRole("button", { name: /^greet/ })
    .click();
  await box(page, "name").fill("Ada");
  await press(page, "Mod+Enter");
  expect(await value(page)).toBe("Hello, Ada.");

  await row(page, "notes").click();
  await page.getByRole("switch", { name: "notes", exact: true }).click();
  await page.getByText("This pack is off").waitFor();
  await page.getByRole("grid", { name: "Packs" }).press("Space");
  await page.getByRole("switch", { name: "notes.greet" }).waitFor();
  writeFileSync(file, "import missing_module\n");
  await details(page).getByText("No module named").waitFor();
});

test("a pack that cannot be loaded shows its traceback as text", async () => {
  const { page } = await openApp("tools_dir: [tools/*.py]\n", {
    "tools/bad.py": `raise ValueError("${MARKUP}")\n`,
  });
  await goTo(page, "Packs");
  await details(page).getByText("Traceback").waitFor();
  expect(await row(page, "bad").innerText()).toContain("Has a problem");
  await audit(page, "a traceback");
});
