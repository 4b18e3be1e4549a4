/** Plays the sound of a reply, whichever view is open. One chat is heard at a time: the last to be sent. */

import { call, onEngineEvent } from "../../api/client";
import { attempt } from "../../app/toasts";
import { configPath, createStore } from "../../lib/store";

/** That of most piper voices. Pieces that need no resampling join without a click. */
const SAMPLE_RATE = 22_050;
/** The first piece starts this much later, so that its beginning is not lost. */
const LEAD_SECONDS = 0.05;

let context: AudioContext | undefined;
let heard: number | null = null;
let endsAt = 0;
const queued = new Set<AudioBufferSourceNode>();

/** The chat whose sound is playing. */
export const speaking = createStore<number | null>(null);

/** A browser allows sound only from a context that was started within a click or a key press. */
export function allowSound(): void {
  void attempt(() => {
    context ??= new AudioContext({ sampleRate: SAMPLE_RATE });
    return context.resume();
  });
}

/** Ends what is playing. From now on, only this chat's sound is taken. */
export function listenTo(id: number | null): void {
  heard = id;
  for (const source of queued) source.stop();
  queued.clear();
  endsAt = 0;
  speaking.set(null);
}

/** Ends a chat's reply and its speech, with the sound that is still on its way. */
export async function stopChat(id: number): Promise<void> {
  if (heard === id) listenTo(null);
  await call("stop_chat", { id });
}

function decode(base64: string): Float32Array<ArrayBuffer> {
  const bytes = new DataView(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
  return Float32Array.from(
    { length: bytes.byteLength >> 1 },
    (_, at) => bytes.getInt16(at * 2, true) / 32_768,
  );
}

function play(audio: AudioContext, sampleRate: number, samples: Float32Array<ArrayBuffer>): void {
  if (samples.length === 0) return;
  const buffer = audio.createBuffer(1, samples.length, sampleRate);
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.onended = () => {
    if (queued.delete(source) && queued.size === 0) speaking.set(null);
  };
  if (endsAt <= audio.currentTime) {
    endsAt = Math.ceil((audio.currentTime + LEAD_SECONDS) * audio.sampleRate) / audio.sampleRate;
  }
  source.start(endsAt);
  endsAt += buffer.duration;
  queued.add(source);
  speaking.set(heard);
}

onEngineEvent((event) => {
  if (event.type !== "chat_spoke" || event.id !== heard) return;
  // A throw would keep the event from the other listeners, and end the stream.
  void attempt(() => context && play(context, event.sample_rate, decode(event.samples)));
});

// Another config's chats have the same ids.
configPath.subscribe(() => listenTo(null));
