import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { connectAgent } from "./agent";

const REPO = resolve(import.meta.dirname, "../..");
const PEGBOARD = resolve(process.env.PEGBOARD_BIN_DIR ?? join(REPO, "target/debug"), "pegboard");

/** The reference MCP server, quoted for YAML. `npm ci` in tests/ installs it. */
export const EVERYTHING = JSON.stringify(join(REPO, "tests/node_modules/.bin/mcp-server-everything"));

/** A built UI to test in place of the one inside the binary, which saves compiling it again. */
const UI_DIR = process.env.PEGBOARD_UI_DIR;

export const WITH_SERVER = `servers:\n  everything: {command: ${EVERYTHING}}\n`;

/** The config entry of a server from tests/fixtures, for faults and sizes. Paths start at the config's folder. */
export function fixture(name: string, ...args: string[]): string {
  return JSON.stringify({
    command: "python3",
    args: [join(REPO, `tests/fixtures/${name}_server.py`), "journal", ...args],
  });
}

let browser: Browser;

beforeAll(async () => {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

afterAll(() => browser?.close());

/** Starts a real engine on `config`, in a home of its own, until the test ends. */
export async function startEngine(config: string, files: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), "pb-"));
  const file = join(home, "pegboard.yaml");
  writeFileSync(file, config);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const env = { ...process.env, PEGBOARD_HOME: home };
  const child = spawn(PEGBOARD, ["--config", file, "ui"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");

  const cli = async (...args: string[]) =>
    (await promisify(execFile)(PEGBOARD, ["--config", file, ...args], { env })).stdout.trim();

  let stopping: Promise<unknown> | undefined;
  function stop() {
    child.kill("SIGINT");
    stopping ??= exited.then(() => cli("stop"));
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
    cli,
    connectAgent: (name: string) => connectAgent(name, spawn(PEGBOARD, ["--config", file], { env })),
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
  if (UI_DIR) await serveFrom(UI_DIR, page, url);
  await page.goto(url);
  return page;
}

async function serveFrom(folder: string, page: Page, url: string) {
  const policy = (await fetch(url)).headers.get("content-security-policy") ?? "";
  await page.route(/^[^/]+\/\/[^/]+\/(assets\/.*)?$/, (route) => {
    const path = join(folder, new URL(route.request().url()).pathname.slice(1) || "index.html");
    return route.fulfill({ path, headers: { "content-security-policy": policy } });
  });
}

export async function openApp(config = "servers: {}\n", files: Record<string, string> = {}) {
  const engine = await startEngine(config, files);
  return { engine, page: await openPage(engine.url) };
}
