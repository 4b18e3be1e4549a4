import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

export const MARKUP = "<img src=x id=planted><b id=planted>bold</b>";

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

/** Checks that what is on screen passes axe, and holds `MARKUP` as nothing but text. */
export async function audit(page: Page, place: string, showsMarkup = true): Promise<void> {
  expect.soft(await page.locator("#planted").count(), place).toBe(0);
  if (showsMarkup) expect.soft(await page.locator("body").innerText(), place).toContain(MARKUP);
  expect.soft(await faults(page), place).toEqual([]);
}
