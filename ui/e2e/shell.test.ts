import { expect, test } from "vitest";
import { openApp, openPage, startEngine, WITH_SERVER } from "./harness";
import { command, press } from "./page";

test("the palette finds a tool, a snippet and a server, and shortcuts open views", async () => {
  const { page } = await openApp(`${WITH_SERVER}snippets: {greeting: {body: "1"}}
`);
  const heading = () => page.getByRole("heading", { level: 2 }).first().innerText();
  await page.getByRole("list", { name: "Tools" }).waitFor();
  for (const [typed, found] of [
    ["get sum", "everything.get_sum"],
    ["$greet", "greeting"],
    ["everything", "everything"],
  ] as const) {
    await command(page, typed);
    await expect.poll(heading).toBe(found);
  }
  await press(page, "Mod+8");
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("Stats");
});

test("the token leaves the address, and the theme survives a reload", async () => {
  const { page } = await openApp();
  const theme = () => page.locator("html").getAttribute("data-theme");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(theme).toBe("dark");
  await command(page, "light theme");
  expect(page.url()).not.toContain("token");

  await page.reload();
  await page.getByRole("heading", { name: "First start" }).waitFor();
  expect(await theme()).toBe("light");
});

test("a missing or wrong token is explained, and the right address then works", async () => {
  const { url } = await startEngine("servers: {}\n");
  const { origin } = new URL(url);
  const page = await openPage(origin);
  expect(await page.getByRole("alert").innerText()).toContain("has no access token");

  await page.goto(`${origin}/#token=wrong`);
  await expect.poll(() => page.getByRole("alert").innerText()).toContain("token is wrong");

  await page.goto(url);
  await expect.poll(() => page.getByRole("heading", { level: 1 }).innerText()).toBe("First start");
});

test("the page says so when the engine stops", async () => {
  const { page, engine } = await openApp();
  await page.getByRole("heading", { name: "First start" }).waitFor();
  await engine.stop();
  expect(await page.getByRole("alert").innerText()).toContain("The engine cannot be reached");
});
