import { expect, test } from "vitest";
import { openApp, openPage, startEngine } from "./harness";

test("a broken config shows a banner with its place, until it is fixed", async () => {
  const good = "servers:\n  kept: {command: sh, enabled: false}\n";
  const { page, engine } = await openApp(good);
  await page.getByRole("switch", { name: "kept" }).waitFor();

  engine.writeConfig(`${good}  other: {command: [}\n`);
  const banner = page.getByRole("alert", { name: "Config problems" });
  await expect.poll(() => banner.innerText()).toMatch(/last good config[\s\S]*pegboard\.yaml:3:\d+/);
  expect(await page.getByRole("switch", { name: "kept" }).count()).toBe(1);

  engine.writeConfig(good);
  await expect.poll(() => banner.count()).toBe(0);
});

test("the token leaves the address, and the theme survives a reload", async () => {
  const { page } = await openApp();
  const theme = () => page.locator("html").getAttribute("data-theme");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(theme).toBe("dark");
  await page.getByRole("radio", { name: "Light theme" }).click();
  expect(page.url()).not.toContain("token");

  await page.reload();
  await page.getByRole("heading", { name: "Console" }).waitFor();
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
  await expect.poll(() => page.getByRole("heading", { level: 1 }).innerText()).toBe("Console");
});

test("the page says so when the engine stops", async () => {
  const { page, engine } = await openApp();
  await page.getByRole("heading", { name: "Console" }).waitFor();
  await engine.stop();
  expect(await page.getByRole("alert").innerText()).toContain("The engine cannot be reached");
});
