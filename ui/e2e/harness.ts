import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { connectAgent } from "./agent";
import { newPage } from "./browser";
import { goTo } from "./page";

const REPO = resolve(import.meta.dirname, "../..");
const PEGBOARD = resolve(process.env.PEGBOARD_BIN_DIR ?? join(REPO, "target/debug"), "pegboard");

/** `npm ci` in tests/ installs the reference servers and the MCP SDK here. */
export const MODULES = join(REPO, "tests/node_modules");

export const referenceServer = (name: string) => join(MODULES, `.bin/mcp-server-${name}`);

/** Quoted for YAML. */
export const EVERYTHING = JSON.stringify(referenceServer("everything"));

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

/** An empty folder for an agent to work in, until the test ends. */
export function newProject(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pb-project-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const NOT_INHERITED = /^(XDG|DBUS|PEGBOARD|OLLAMA|ANTHROPIC|OPENAI|GEMINI|GOOGLE)_/;

/** Nothing in it names the real user's client files, keychain or chat providers. */
function environmentOf(home: string) {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return { ...Object.fromEntries(inherited), HOME: home };
}

/** Engines of several configs share this folder anyway. Each test would otherwise unpack the interpreter anew. */
function shareInterpreter(home: string) {
  const shared = join(REPO, "ui/node_modules/.cache/interpreter");
  mkdirSync(shared, { recursive: true });
  mkdirSync(join(home, "data"), { mode: 0o700 });
  symlinkSync(shared, join(home, "data/interpreter"));
}

/** Starts a real engine on `config`, in a home of its own that holds `files`, until the test ends. */
export async function startEngine(
  config: string,
  files: Record<string, string> = {},
  variables: Record<string, string> = {},
) {
  const home = mkdtempSync(join(tmpdir(), "pb-"));
  const file = join(home, "pegboard.yaml");
  writeFileSync(file, config);
  shareInterpreter(home);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  const env = { ...environmentOf(home), ...variables, PEGBOARD_HOME: home, PEGBOARD_KEYCHAIN: "off" };
  function serveUi() {
    const child = spawn(PEGBOARD, ["--config", file, "ui"], { env, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    const url = new Promise<string>((resolve, reject) => {
      createInterface(child.stdout).once("line", resolve);
      exited.then(([code]) => reject(new Error(`pegboard ui exited with ${code}`)), reject);
    });
    return { child, exited, url };
  }
  let ui = serveUi();

  const cli = async (...args: string[]) =>
    (await promisify(execFile)(PEGBOARD, ["--config", file, ...args], { env })).stdout.trim();

  let stopping: Promise<unknown> | undefined;
  function stop() {
    ui.child.kill("SIGINT");
    stopping ??= ui.exited.then(() => cli("stop"));
    return stopping;
  }
  onTestFinished(async () => {
    await stop();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Kills the engine and starts another. Returns its address. */
  async function crash() {
    process.kill(JSON.parse(await cli("status", "--format", "json")).pid, "SIGKILL");
    await ui.exited;
    ui = serveUi();
    return ui.url;
  }

  /** Ends `pegboard ui` and its engine, and starts them again. Returns the new address. */
  async function restart() {
    ui.child.kill("SIGINT");
    await ui.exited;
    await cli("stop");
    ui = serveUi();
    return ui.url;
  }

  return {
    restart,
    url: await ui.url,
    crash,
    home,
    file,
    stop,
    cli,
    connectAgent: (name: string, project?: string) =>
      connectAgent(name, spawn(PEGBOARD, ["--config", file], { env, cwd: project })),
    /** Starts an entry of a client's file, as that client would. */
    connectAgentBy: (name: string, entry: { command: string; args: string[]; env?: object }) =>
      connectAgent(
        name,
        spawn(entry.command, entry.args, { cwd: home, env: { ...environmentOf(home), ...entry.env } }),
      ),
    read: (name: string) => readFileSync(join(home, name), "utf8"),
    readConfig: () => readFileSync(file, "utf8"),
    writeConfig: (text: string) => writeFileSync(file, text),
  };
}

/** Opens `url` in a fresh profile. An uncaught error or a breach of the CSP fails the test. */
export async function openPage(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await newPage({
    viewport: { width: 1100, height: 800 },
    colorScheme: "light",
    ...options,
  });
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

export async function openConsole() {
  const app = await openApp();
  await goTo(app.page, "Console");
  return app;
}
