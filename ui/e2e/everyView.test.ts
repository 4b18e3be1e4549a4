import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { fixture, openApp } from "./harness";
import { box, button, download, goTo, press, result, rows, runCode, runStatus, write } from "./page";

const MARKUP = "<img src=x id=planted><b id=planted>bold</b>";
const QUOTED = JSON.stringify(MARKUP);
const VIEWS = [
  "Packs",
  "Console",
  "Snippets",
  "Aliases",
  "Servers",
  "Activity",
  "Results",
  "Stats",
  "Settings",
];

const TOOLS = [
  {
    name: MARKUP,
    description: MARKUP,
    annotations: { readOnlyHint: false, destructiveHint: true },
    inputSchema: {
      type: "object",
      properties: { text: { type: "string", description: MARKUP }, mode: { enum: [MARKUP] } },
    },
  },
];

const CONFIG = `servers:
  marked: ${fixture("catalog", "tools.json")}
  probe: ${fixture("probe")}
  broken: {command: sh, description: ${QUOTED}, args: [-c, "echo '${MARKUP}' >&2; exit 1"]}
alias: {short: "gone.tool"}
snippets:
  marked: {description: ${QUOTED}, params: {text: {default: ${QUOTED}}}, body: '"{{ text }}"'}
`;

/** Fills every view with data that holds markup, and stops at each state worth checking. */
async function tour(check: (page: Page, place: string, showsMarkup: boolean) => Promise<void>) {
  const { page, engine } = await openApp(CONFIG, { "tools.json": JSON.stringify(TOOLS) });
  const agent = await engine.connectAgent(MARKUP);
  await agent.run(`probe.repeat(text=${QUOTED} + "\\n", times=500)`);
  await agent.run(
    `ot.call(name=ot.tools(pattern="marked.", info="min")[0], args={"text": ${QUOTED}})\nprobe.refuse(message=${QUOTED})`,
  );

  async function stop(place: string, ready: string, showsMarkup = true) {
    await page.locator(ready).first().waitFor();
    await check(page, place, showsMarkup);
  }

  await rows(page, "Servers").filter({ hasText: "broken" }).click();
  await stop("a failed server", ".server-log pre");
  await rows(page, "Servers").filter({ hasText: "marked" }).click();
  await stop("a server's tools", ".tool");
  await page.locator(".tool > button").click();
  await stop("a tool", ".arguments");
  await goTo(page, "Servers");
  await button(page, "Edit").click();
  await stop("a server's form", ".pairs", false);

  await goTo(page, "Console");
  await runCode(page, `print(${QUOTED})\nprobe.refuse(message=${QUOTED})`);
  await expect.poll(() => runStatus(page)).toBe("Failed");
  await stop("a failure", ".failure-line");
  await runCode(page, `{${QUOTED}: probe.echo(text=${QUOTED})}`);
  await result(page).getByRole("radio", { name: "Tree" }).click();
  await stop("a tree", ".tree .row");
  await press(page, "Mod+k");
  await page.keyboard.type("marked");
  await stop("the palette", "[role=option] .aside:has-text('bold')");
  await press(page, "Escape");

  await goTo(page, "Snippets");
  await write(box(page, "Snippet body"), '"{{ text }}" * 2');
  engine.writeConfig(`${CONFIG.replace('"{{ text }}"', '"{{ text }}" * 3')}unknown_key: 1\n`);
  await stop("a clash, under the config's banner", ".clash");
  await goTo(page, "Aliases");
  await stop("an alias", ".suggesting", false);

  await goTo(page, "Activity");
  await rows(page, "Activity").filter({ hasText: "ot.call" }).click();
  await page.getByRole("button", { name: /^marked\./ }).click();
  await stop("a run", ".fall-detail");
  await goTo(page, "Results");
  await box(page, "Search the result").fill("bold");
  await stop("a result", ".line mark");
  await goTo(page, "Stats");
  await stop("the statistics", ".sorted td");
  const report = await download(page, "Export HTML");
  await goTo(page, "Settings");
  await stop("the settings", ".setting + .setting, .setting .button");
  await page.getByRole("radio", { name: "Config file" }).click();
  await stop("the config's text", ".problems");
  return report;
}

/** What axe finds serious or critical, in both themes. */
async function faults(page: Page): Promise<string[]> {
  await page.evaluate(`window.axe ? null : void (function () { ${axe.source} }).call(window)`);
  const found: string[] = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`);
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        found.push(`${colorScheme}: ${id}: ${nodes[0]?.html}`);
    }
  }
  return found;
}

test("every view shows markup as text, and axe finds nothing serious in it", async () => {
  const report = await tour(async (page, place, showsMarkup) => {
    expect.soft(await page.locator("#planted").count(), place).toBe(0);
    if (showsMarkup) expect.soft(await page.locator("body").innerText(), place).toContain(MARKUP);
    expect.soft(await faults(page), place).toEqual([]);
  });
  expect(report).toContain("&lt;img");
  expect(report).not.toContain("<img");
});

test("with nothing in it, every view has a heading and passes axe in the smallest window", async () => {
  const { page } = await openApp();
  await page.setViewportSize({ width: 900, height: 600 });
  for (const view of VIEWS) {
    await goTo(page, view);
    await page.getByRole("heading", { level: 2 }).first().waitFor();
    expect.soft(await faults(page), view).toEqual([]);
  }
});
