import { expect, test } from "vitest";
import { audit, MARKUP } from "./audit";
import { openApp, WITH_SERVER } from "./harness";
import { box, button, goTo, region } from "./page";

async function openWithAgent() {
  const { page, engine } = await openApp(WITH_SERVER);
  await page.getByRole("list", { name: "Tools" }).waitFor();
  const agent = await engine.connectAgent("editor");
  const run = async (code: string): Promise<string> => (await agent.run(code)).content[0].text;
  return { page, engine, run };
}

test("a server's form is answered in the window, and the script goes on", async () => {
  const { page, run } = await openWithAgent();
  const reply = run('"resumed with " + str(everything.trigger_elicitation_request())');
  const notice = page.getByRole("alert", { name: "Questions from servers" });
  expect(await notice.innerText()).toContain("The server everything asks");
  expect(await page.getByRole("navigation").innerText()).toContain("1 waiting");
  await audit(page, "the notice", false);

  await button(page, "Answer").click();
  await box(page, "Integer").fill("101");
  await button(page, "Accept").click();
  expect(await region(page, "Question").innerText()).toMatch(/This is required[\s\S]*Enter at most 100/);
  await audit(page, "a question's form", false);
  await page.keyboard.type("typed text");
  await box(page, "Integer").fill("7");
  await goTo(page, "Stats");
  await button(page, "Answer").click();
  await page.getByLabel("Titled Single Select Enum", { exact: true }).selectOption({ label: "Wonder Woman" });
  await page.getByRole("checkbox", { name: "Trout" }).check();
  await button(page, "Accept").click();

  expect(await reply).toMatch(/^resumed with /m);
  for (const part of ["typed text", '"integer": 7', "hero-3", "fish-1", "fish-3", "stormy night"]) {
    expect(await reply).toContain(part);
  }
  await region(page, "Question").waitFor({ state: "detached" });
});

test("a question is declined or cancelled without filling it in", async () => {
  const { page, run } = await openWithAgent();
  await goTo(page, "Activity");
  for (const action of ["Decline", "Cancel"]) {
    const reply = run("everything.trigger_elicitation_request()");
    await button(page, action).click();
    expect(await reply).toContain(`"action": "${action.toLowerCase()}"`);
    await region(page, "Question").waitFor({ state: "detached" });
  }
});

test("a page to visit shows its whole address, and opens only on a click", async () => {
  const { page, engine, run } = await openWithAgent();
  const url = `${new URL(engine.url).origin}/consent?state=${"0123456789".repeat(30)}`;
  const reply = run(`everything.trigger_url_elicitation(url="${url}", message="${MARKUP}")`);
  await button(page, "Answer").waitFor();
  await audit(page, "the notice");
  await button(page, "Answer").click();
  expect(await region(page, "Question").innerText()).toContain(url);
  await audit(page, "a page to visit");
  expect(page.context().pages()).toHaveLength(1);

  const [visit] = await Promise.all([
    page.context().waitForEvent("request", (request) => request.isNavigationRequest()),
    button(page, "Open the page").click(),
  ]);
  expect(visit.url()).toBe(url);
  await button(page, "Accept").click();
  expect(await reply).toContain("accept");
});
