import type { ConfigEntry, JsonValue } from "../../api/generated";
import { isSame } from "./drafts";

export type Definition = ConfigEntry["definition"];

/** What a form's fields say, by key. Undefined leaves a key out. */
export type Values = Record<string, JsonValue | undefined>;

/** `source` with the values that differ from those it was read as, so the rest keep their exact spelling. */
export function withChanges(source: Definition, read: Values, typed: Values): Definition {
  const definition = { ...source };
  for (const [key, value] of Object.entries(typed)) {
    if (isSame(value, read[key])) continue;
    if (value === undefined) delete definition[key];
    else definition[key] = value;
  }
  return definition;
}

/** Undefined for an empty text, list or map. */
export function unlessEmpty(value: JsonValue): JsonValue | undefined {
  return value === "" || isSame(value, {}) ? undefined : value;
}

export const describeEntry = ({ name, definition }: ConfigEntry) =>
  `${name}: ${JSON.stringify(definition, null, 2)}`;
