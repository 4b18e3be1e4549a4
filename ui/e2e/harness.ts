import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

const REPO = resolve(import.meta.dirname, "../..");
const PEGBOARD = resolve(process.env.PEGBOARD_BIN_DIR ?? join(REPO, "target/debug"), "pegboard");

/** The reference MCP server, quoted for YAML. `npm ci` in tests/ installs it. */
export const EVERYTHING = JSON.stringify(join(REPO, "tests/node_modules/.bin/mcp-server-everything"));

let browser: Browser;

beforeAll(async () => {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

afterAll(() => browser?.close());

/** Starts a real engine on `config`, in a home of its own, until the test ends. */
export async function startEngine(config: string) {
  const home = mkdtempSync(join(tmpdir(), "pb-"));
  const file = join(home, "pegboard.yaml");
  writeFileSync(file, config);
  const env = { ...process.env, PEGBOARD_HOME: home };
  const child = spawn(PEGBOARD, ["--config", file, "ui"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");

  let stopping: Promise<unknown> | undefined;
  function stop() {
    child.kill("SIGINT");
    stopping ??= exited.then(() => promisify(execFile)(PEGBOARD, ["--config", file, "stop"], { env }));
    return stopping;
  }
  onTestFinished(async () => {
    await stop();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve);
    exited.then(([code]) => reject(new Error(`pegboard ui exited with ${code}`)), reject);
  });
  return {
    url,
    file,
    stop,
    readConfig: () => readFileSync(file, "utf8"),
    writeConfig: (text: string) => writeFileSync(file, text),
  };
}

/** Opens `url` in a fresh profile. An uncaught error or a breach of the CSP fails the test. */
export async function openPage(url: string): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, colorScheme: "light" });
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) problems.push(message.text());
  });
  onTestFinished(async () => {
    await page.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function openApp(config = "servers: {}\n") {
  const engine = await startEngine(config);
  return { engine, page: await openPage(engine.url) };
}

export function goTo(page: Page, view: string): Promise<void> {
  return page.getByRole("navigation").getByRole("button", { name: view }).click();
}
