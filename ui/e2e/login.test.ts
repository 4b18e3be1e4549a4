import { expect, test } from "vitest";
import { audit } from "./audit";
import { startGuardedServer } from "./guardedServer";
import { openApp } from "./harness";
import { box, button, goTo, press, region, tab } from "./page";

test("a server that is added in the form asks for a login, works after it, and is logged out", async () => {
  const { page, engine } = await openApp();
  const state = () => page.locator('[data-server="guarded"]').innerText();
  await goTo(page, "Servers");
  await button(page, "Add a server").click();
  await box(page, "Name").fill("guarded");
  await tab(page, "A URL");
  await box(page, "URL").fill(await startGuardedServer());
  await page.getByLabel("Authorisation").selectOption("oauth");
  await box(page, "OAuth scopes").fill("read write");
  await audit(page, "the form of a URL", false);
  await press(page, "Mod+s");
  await expect.poll(state).toContain("Needs login");
  await audit(page, "a server that needs a login", false);

  await button(page, "Log in").click();
  await expect.poll(state).toContain("Connected");
  expect(await engine.cli("run", "guarded.enter()")).toBe("welcome");

  await button(page, "Log out").click();
  await expect.poll(state).toContain("Needs login");
});

test("a login shows its address while it waits, and then why it failed", async () => {
  const { page } = await openApp(`servers: {guarded: {url: "${await startGuardedServer()}"}}\n`);
  // The provider would let the user in at once, so the new tab gets a page that waits.
  await page.context().route("**/authorize?*", (route) => route.fulfill({ body: "Allow or deny?" }));
  await button(page, "Log in").click();
  const asked = new URL(await region(page, "Login").locator("pre").innerText()).searchParams;
  await audit(page, "a login that waits", false);

  await fetch(`${asked.get("redirect_uri")}?error=access_denied&state=${asked.get("state")}`);
  expect(await region(page, "Login").getByRole("alert").innerText()).toContain("access_denied");
});
