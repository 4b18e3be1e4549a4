import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { box, button, command, line, press, region, rows, texts } from "./page";
import { openWith5000Tools, openWith100000Runs, openWithMillionLines } from "./sizes";

async function expectSmallPage(page: Page) {
  expect(await page.locator("*").count()).toBeLessThan(1500);
}

test("5,000 tools scroll, filter and show in the palette", async () => {
  const page = await openWith5000Tools();
  const list = page.getByRole("grid", { name: "Packs" });
  await rows(page, "Packs").first().waitFor();
  await list.evaluate((element) => element.scrollTo(0, 2500 * 28));
  await expect.poll(() => texts(rows(page, "Packs").locator("code"))).toContain("tool_2500");
  await expectSmallPage(page);

  await box(page, "Search tools").fill("tool_4999");
  await expect.poll(async () => (await texts(rows(page, "Packs").locator("code")))[0]).toBe("big.tool_4999");
  await command(page, "tool_3777");
  await region(page, "Tool details").getByText("Does job number 3777.").waitFor();
  await expectSmallPage(page);
});

test("a million lines scroll to the line, jump, tail and search", async () => {
  const page = await openWithMillionLines();
  const lines = region(page, "Lines");
  const topOf = async (number: number) => (await line(page, number).boundingBox())?.y ?? Number.NaN;
  await box(page, "Go to line").fill("765,432");
  await press(page, "Enter");
  await expect.poll(() => line(page, 765_432).innerText()).toBe("row 765432");

  // The scrollbar is a scale model at this size, but the wheel must not be.
  const before = await topOf(765_432);
  await lines.hover();
  await page.mouse.wheel(0, 60);
  await expect.poll(() => topOf(765_432)).toBe(before - 60);
  await expectSmallPage(page);

  await lines.evaluate((element) => element.scrollTo(0, (element.scrollHeight - element.clientHeight) / 2));
  await expect.poll(() => line(page, 500_000).innerText()).toBe("row 500000");
  await button(page, "Go to the last line").click();
  await expect.poll(() => line(page, 1_000_000).innerText()).toBe("row 1000000");
  const frame = await lines.boundingBox();
  expect((await topOf(1_000_000)) + 20).toBeCloseTo((frame?.y ?? 0) + (frame?.height ?? 0), -1);

  await box(page, "Search the result").fill("[05]$");
  await page.getByText("200,000 matching lines, the first 100,000 shown").waitFor();
  await expect.poll(() => line(page, 10).locator("mark").innerText()).toBe("0");
  await expectSmallPage(page);
});

test("100,000 runs scroll and filter, and hold still while more arrive", async () => {
  const { page, engine } = await openWith100000Runs();
  const script = () => box(page, "Script text").innerText();
  await expect.poll(script).toBe("job(100000)");
  await page.getByRole("grid", { name: "Activity" }).press("End");
  await expect.poll(script).toBe("job(1)");
  await press(page, "ArrowUp");
  await expect.poll(script).toBe("job(2)");
  await expectSmallPage(page);

  const before = await texts(rows(page, "Activity"));
  await engine.cli("run", "6 * 7");
  await button(page, "1 new run").waitFor();
  expect(await texts(rows(page, "Activity"))).toEqual(before);
  await button(page, "1 new run").click();
  await expect.poll(script).toBe("6 * 7");

  await box(page, "Filter by code or tool").fill("job(54321)");
  await expect.poll(script).toBe("job(54321)");
  expect(await rows(page, "Activity").count()).toBe(1);
});
