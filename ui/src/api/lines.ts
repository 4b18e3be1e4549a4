/** Yields each complete, non-blank line of a UTF-8 stream, wherever its chunks are cut. */
export async function* readLines(stream: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  // WebKit cannot iterate over a stream directly.
  const reader = stream.getReader();
  const decoder = new TextDecoder();
  let partial = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (partial + decoder.decode(chunk.value, { stream: true })).split("\n");
      partial = lines.pop() ?? "";
      yield* lines.filter((line) => line.trim() !== "");
    }
  } finally {
    await reader.cancel();
  }
}
