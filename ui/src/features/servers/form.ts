import type { JsonValue, ServerEntry } from "../../api/generated";
import { isSame } from "../drafts/drafts";
import { type AuthForm, toAuth, toAuthForm } from "./authForm";

export type Pair = [name: string, value: string];
type Definition = ServerEntry["definition"];

/** A server's entry as it is being typed. */
export interface ServerForm {
  name: string;
  kind: "command" | "url";
  command: string;
  /** One a line. */
  args: string;
  cwd: string;
  env: Pair[];
  url: string;
  headers: Pair[];
  /** `sse`, or empty for what the URL or command implies. */
  type: string;
  auth: AuthForm;
  /** Like `scope`, empty for the default. */
  start: string;
  scope: string;
  description: string;
  timeout: string;
  /** What the form was filled from. It keeps the keys that the form does not show. */
  source: Definition;
}

const KEYS_OF_KIND = {
  command: ["command", "args", "cwd", "env"],
  url: ["url", "headers", "type", "auth"],
} as const;
const COMMON_KEYS = ["start", "scope", "description", "timeout"] as const;
const SHOWN: string[] = [...KEYS_OF_KIND.command, ...KEYS_OF_KIND.url, ...COMMON_KEYS];

const text = (value: JsonValue | undefined) => String(value ?? "");
const pairs = (value: JsonValue | undefined) =>
  Object.entries(value ?? {}).map(([name, item]): Pair => [name, text(item)]);

export function toForm({ name, definition: source }: ServerEntry): ServerForm {
  return {
    name,
    kind: source.url === undefined ? "command" : "url",
    command: text(source.command),
    args: Array.isArray(source.args) ? source.args.join("\n") : "",
    cwd: text(source.cwd),
    env: pairs(source.env),
    url: text(source.url),
    headers: pairs(source.headers),
    type: source.type === "sse" ? "sse" : "",
    auth: toAuthForm(source.auth),
    start: text(source.start),
    scope: text(source.scope),
    description: text(source.description),
    timeout: text(source.timeout),
    source,
  };
}

/** Changes only the keys whose fields were changed, so the others keep their exact values. */
export function toEntry(form: ServerForm): ServerEntry {
  const original = toForm({ name: form.name, definition: form.source });
  const definition = { ...form.source };
  if (form.kind !== original.kind) {
    for (const key of [...KEYS_OF_KIND[original.kind], "type"]) delete definition[key];
  }
  for (const key of [...KEYS_OF_KIND[form.kind], ...COMMON_KEYS]) {
    if (isSame(form[key], original[key])) continue;
    const value = key === "auth" ? toAuth(form.auth) : readField(key, form[key]);
    if (value === "" || isSame(value, {})) delete definition[key];
    else definition[key] = value;
  }
  return { name: form.name, definition };
}

function readField(key: string, field: string | Pair[]): JsonValue {
  if (typeof field !== "string") return Object.fromEntries(field.filter(([name]) => name !== ""));
  if (key === "args") return field.split("\n").filter((line) => line.trim() !== "");
  // Anything but a number goes as it is, for the engine to refuse in its own words.
  return key === "timeout" && /^\s*\d+(\.\d+)?\s*$/.test(field) ? Number(field) : field.trim();
}

export function keysNotShown({ source }: ServerForm): string[] {
  return Object.keys(source).filter((key) => !SHOWN.includes(key));
}
