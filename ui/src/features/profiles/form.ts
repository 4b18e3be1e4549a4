import type { ConfigEntry } from "../../api/generated";
import { fromLines, toLines } from "../../lib/lists";
import { type Definition, unlessEmpty, type Values, withChanges } from "../drafts/definitions";

/** A profile as it is being typed. */
export interface ProfileForm {
  name: string;
  description: string;
  /** An empty list allows nothing, so having none is a choice of its own. */
  reach: "all" | "listed";
  /** Like `deny`, one rule a line. */
  allow: string;
  deny: string;
  readOnly: boolean;
  /** `direct`, or empty for `run`. */
  expose: string;
  source: Definition;
}

export function toForm({ name, definition: source }: ConfigEntry): ProfileForm {
  return {
    name,
    description: String(source.description ?? ""),
    reach: source.allow === undefined || source.allow === null ? "all" : "listed",
    allow: toLines(source.allow),
    deny: toLines(source.deny),
    readOnly: source.read_only === true,
    expose: source.expose === "direct" ? "direct" : "",
    source,
  };
}

function valuesOf(form: ProfileForm): Values {
  return {
    description: unlessEmpty(form.description.trim()),
    allow: form.reach === "all" ? undefined : fromLines(form.allow),
    deny: unlessEmpty(fromLines(form.deny)),
    read_only: form.readOnly || undefined,
    expose: unlessEmpty(form.expose),
  };
}

export function toEntry(form: ProfileForm): ConfigEntry {
  const read = valuesOf(toForm({ name: form.name, definition: form.source }));
  return { name: form.name, definition: withChanges(form.source, read, valuesOf(form)) };
}
