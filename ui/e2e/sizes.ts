/** The largest things that the window must stay quick with. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fixture, openApp, openConsole, openPage, startEngine } from "./harness";
import { button, goTo, runCode } from "./page";

export async function openWith5000Tools() {
  const tools = Array.from({ length: 5000 }, (_, index) => ({
    name: `tool_${String(index + 1).padStart(4, "0")}`,
    description: `Does job number ${index + 1}.`,
    inputSchema: { type: "object", properties: { text: { type: "string" } } },
  }));
  const { page } = await openApp(`servers:\n  big: ${fixture("catalog", "tools.json")}\n`, {
    "tools.json": JSON.stringify(tools),
  });
  await page.getByRole("list", { name: "Tools" }).waitFor();
  await goTo(page, "Packs");
  return page;
}

/** Line N reads `row N`. */
export async function openWithMillionLines() {
  const { page } = await openConsole();
  await runCode(page, '"row " + "\\nrow ".join(map(str, range(1, 1_000_001)))');
  await button(page, "Open in Results").click({ timeout: 100_000 });
  return page;
}

const INSERT_RUNS = `
import sqlite3, sys, time
now = int(time.time() * 1000)
with sqlite3.connect(sys.argv[1]) as database:
    for n in range(1, 100_001):
        run = {"id": n, "time": now - 100_000 + n, "code": f"job({n})"}
        database.execute(
            "INSERT INTO runs (id, started_at, client, call_count, duration_us, summary, search_text)"
            " VALUES (:id, :time, 'editor', 0, 1000, :code, :code)", run)
        database.execute(
            "INSERT INTO run_texts (id, command, is_whole, reply, reply_tokens) VALUES (:id, :code, 1, '', 0)", run)
`;

/** Run N is `job(N)`. They are written to the database, since running them would take minutes. */
export async function openWith100000Runs() {
  const engine = await startEngine("servers: {}\n");
  const { data_dir } = JSON.parse(await engine.cli("status", "--format", "json"));
  execFileSync("python3", ["-c", INSERT_RUNS, join(data_dir, "pegboard.db")]);
  const page = await openPage(engine.url);
  await goTo(page, "Activity");
  return { page, engine };
}
