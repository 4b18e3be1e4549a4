/** The Chromium that the tests of one file share. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

/** The shell comes first: it draws no tabs or toolbar, which halves the cost of a test. */
const PROGRAMS = ["chromium-headless-shell", "chromium"];

let browser: Browser;

export async function launchBrowser(): Promise<void> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = candidates.find(existsSync);
  if (!executablePath) throw new Error(`These tests need ${PROGRAMS.join(" or ")} on PATH.`);
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export async function closeBrowser(): Promise<void> {
  await browser?.close();
}

/** A page in a profile of its own. */
export function newPage(options: BrowserContextOptions): Promise<Page> {
  return browser.newPage(options);
}
