import { chmodSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { audit } from "./audit";
import { answered, checkbox, openChat, say } from "./chatPage";
import { button, command, goTo, tab } from "./page";
import { gate, serve } from "./scriptedModel";

const SECONDS = 40;
const VOICE_SETTINGS = JSON.stringify({ audio: { sample_rate: 22050 } });

/** For each sentence, a long stretch of one sample: -0.25 of full scale. */
const PIPER = `#!/usr/bin/env python3
import sys
for line in sys.stdin:
    sys.stdout.buffer.write(b"\\x00\\xe0" * 22050 * ${SECONDS})
    sys.stdout.buffer.flush()
`;

interface Piece {
  start: number;
  seconds: number;
  sample: number;
  state: string;
  isStopped: boolean;
}

/** Notes what the page gives to Web Audio, which still plays it. */
const RECORDER = `{
  const { start, stop } = AudioBufferSourceNode.prototype;
  const notes = new Map();
  window.pieces = () => [...notes].map(([source, note]) => ({ ...note, state: source.context.state }));
  AudioBufferSourceNode.prototype.start = function (when) {
    const { duration } = this.buffer;
    notes.set(this, { start: when, seconds: duration, sample: this.buffer.getChannelData(0)[0], isStopped: false });
    start.call(this, when);
  };
  AudioBufferSourceNode.prototype.stop = function () {
    notes.get(this).isStopped = true;
    stop.call(this);
  };
  null;
}`;

const pieces = (page: Page) => page.evaluate<Piece[]>("pieces()");
const seconds = async (page: Page) => (await pieces(page)).reduce((sum, piece) => sum + piece.seconds, 0);
const badge = (page: Page) => page.getByRole("img", { name: "Reading aloud" });

async function openWithPiper(voice: string, variables?: Record<string, string>) {
  const files = { piper: PIPER, "voice.onnx": "", "voice.onnx.json": VOICE_SETTINGS };
  const app = await openChat({ chat: { piper: "./piper", voice }, files, variables });
  chmodSync(join(app.engine.home, "piper"), 0o755);
  await tab(app.page, "Tools");
  await checkbox(app.page, "speak").check();
  return app;
}

test("speech starts while the text streams, has no gaps, goes on in another view, and stops", async () => {
  const { page, model } = await openWithPiper("./voice.onnx");
  await page.evaluate(RECORDER);
  const rest = gate();
  model.reply("This is the first sentence. And", rest, " this is the second.");
  await say(page, "Speak");
  await expect.poll(() => seconds(page)).toBeCloseTo(SECONDS);
  await goTo(page, "Stats");
  rest.open();
  await expect.poll(() => seconds(page)).toBeCloseTo(2 * SECONDS);
  await badge(page).waitFor();
  const played = await pieces(page);
  for (const [index, piece] of played.entries()) {
    expect(piece).toMatchObject({ sample: -0.25, state: "running", isStopped: false });
    expect(piece.start + piece.seconds).toBe(played[index + 1]?.start ?? piece.start + piece.seconds);
  }

  await goTo(page, "Chat");
  await answered(page, "This is the first sentence. And this is the second.");
  await audit(page, "speech", false);
  await button(page, "Stop").click();
  await badge(page).waitFor({ state: "detached" });
  expect((await pieces(page)).at(-1)?.isStopped).toBe(true);

  model.reply("Once more.");
  await button(page, "Retry").click();
  await badge(page).waitFor();
  await goTo(page, "Stats");
  await command(page, "stop reading");
  await badge(page).waitFor({ state: "detached" });
  expect((await pieces(page)).at(-1)?.isStopped).toBe(true);
});

test("switching speech on downloads the voice with a progress bar, and says why that failed", async () => {
  const rest = gate();
  const half = Buffer.alloc(2 << 20);
  let isThere = false;
  const hub = await serve(async ({ url }, response) => {
    if (!isThere) return response.writeHead(404).end();
    if (url?.endsWith(".json")) return response.end(VOICE_SETTINGS);
    response.writeHead(200, { "content-length": 2 * half.length }).write(half);
    await rest;
    response.end(half);
  });
  const { page } = await openWithPiper("en_US-test-low", { HF_ENDPOINT: hub });
  const problems = page.getByRole("list", { name: "Problems with speech" });
  expect(await problems.innerText()).toContain("The voice cannot be fetched");

  isThere = true;
  await checkbox(page, "speak").uncheck();
  await checkbox(page, "speak").check();
  await page.getByText("2.1 MB of 4.2 MB").waitFor();
  await audit(page, "the voice's download", false);
  rest.open();
  await page.getByRole("progressbar", { name: "Voice download" }).waitFor({ state: "detached" });
  expect(await problems.count()).toBe(0);
});

test("without piper, speech is not offered", async () => {
  const { page } = await openChat({ chat: { piper: "./absent" } });
  await tab(page, "Tools");
  await checkbox(page, "summarize").waitFor();
  expect(await checkbox(page, "speak").count()).toBe(0);
});
