/** Prints how long frames take while the largest lists are scrolled and filtered. Run by `npm run bench`. */

import type { Locator, Page } from "playwright-core";
import { test } from "vitest";
import { box, region } from "./page";
import { openWith5000Tools, openWith100000Runs, openWithMillionLines } from "./sizes";

const STEPS = 120;

async function measure(page: Page, name: string, work: () => Promise<unknown>) {
  const recorder = await page.evaluateHandle(() => {
    const record = { times: [] as number[], isOn: true };
    const tick = () => {
      record.times.push(performance.now());
      if (record.isOn) requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
    return record;
  });
  await work();
  const times = await recorder.evaluate((record) => Object.assign(record, { isOn: false }).times);
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? 0));
  gaps.sort((left, right) => left - right);
  const at = (share: number) => gaps[Math.floor(share * (gaps.length - 1))]?.toFixed(0);
  console.log(`${name}: median frame ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, longest ${at(1)} ms`);
}

async function exercise(name: string, list: Locator, filter: Locator, typed: string, answer: Locator) {
  const page = list.page();
  await list.hover();
  await measure(page, `${name}, wheel`, async () => {
    for (let step = 0; step < STEPS; step++) await page.mouse.wheel(0, 120);
  });
  await measure(page, `${name}, scrollbar`, () =>
    list.evaluate(async (element, steps) => {
      for (let step = 1; step <= steps; step++) {
        element.scrollTop = (element.scrollHeight * step) / steps;
        await new Promise(requestAnimationFrame);
      }
    }, STEPS),
  );
  await measure(page, `${name}, filter`, async () => {
    await filter.pressSequentially(typed, { delay: 80 });
    const typedAt = performance.now();
    await answer.first().waitFor();
    console.log(`${name}: matches shown ${(performance.now() - typedAt).toFixed(0)} ms after the last key`);
  });
}

test("5,000 tools", async () => {
  const page = await openWith5000Tools();
  await exercise(
    "Tools",
    page.getByRole("grid"),
    box(page, "Search tools"),
    "tool_2345",
    page.getByText("big.tool_2345"),
  );
});

test("a million lines", async () => {
  const page = await openWithMillionLines();
  await exercise(
    "Lines",
    region(page, "Lines"),
    box(page, "Search the result"),
    "[05]$",
    page.locator(".line mark"),
  );
});

test("100,000 runs", async () => {
  const { page } = await openWith100000Runs();
  await exercise(
    "Runs",
    page.getByRole("grid"),
    box(page, "Filter by code or tool"),
    "job(54321)",
    page.getByText("1 run", { exact: true }),
  );
});
