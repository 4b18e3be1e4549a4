/** Reading JSON from a server, which may have any shape. */

import type { JsonValue } from "../api/generated";

export type JsonObject = { [key: string]: JsonValue | undefined };

export function asObject(value: JsonValue | undefined): JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}

export function asList(value: JsonValue | undefined): JsonValue[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: JsonValue | undefined): string {
  return typeof value === "string" ? value : "";
}
