import type { JsonValue } from "../api/generated";

/** A list from the config as a form holds it, one item a line. The config also takes one item alone. */
export function toLines(value: JsonValue | undefined): string {
  return [value ?? []].flat().join("\n");
}

export function fromLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
