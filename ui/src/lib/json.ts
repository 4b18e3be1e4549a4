const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/** Indents valid JSON as text. Parsing it would round big integers and reorder numeric keys. */
export function indentJson(json: string): string {
  let depth = 0;
  let output = "";
  const newline = () => `\n${"  ".repeat(depth)}`;
  for (const [token] of json.matchAll(TOKENS)) {
    if (token === "{" || token === "[") {
      depth += 1;
      output += token + newline();
    } else if (token === "}" || token === "]") {
      depth -= 1;
      output += newline() + token;
    } else if (token === ",") {
      output += token + newline();
    } else {
      output += token === ":" ? ": " : token;
    }
  }
  return output;
}

/** A JSON value whose numbers and order of keys are as written. */
export type JsonNode =
  { kind: "scalar"; text: string } | { kind: "array" | "object"; entries: [key: string, value: JsonNode][] };

/** Throws a `SyntaxError` unless the text is JSON. */
export function parseJson(json: string): JsonNode {
  JSON.parse(json);
  const tokens = (json.match(TOKENS) ?? []).filter((token) => token !== "," && token !== ":");
  let at = 0;
  function read(): JsonNode {
    const token = tokens[at++] ?? "";
    if (!/^[[{]/.test(token)) return { kind: "scalar", text: token };
    const kind = token.startsWith("[") ? "array" : "object";
    const entries: [string, JsonNode][] = [];
    // An empty one is a single token.
    if (token.length > 1) return { kind, entries };
    while (tokens[at] !== "]" && tokens[at] !== "}") {
      entries.push([kind === "array" ? String(entries.length) : JSON.parse(tokens[at++] ?? ""), read()]);
    }
    at += 1;
    return { kind, entries };
  }
  return read();
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Writes a value on one line, with `scalar` spelling its strings, numbers and constants. */
export function writeJson(node: JsonNode, scalar = (text: string) => text): string {
  if (node.kind === "scalar") return scalar(node.text);
  const items = node.entries.map(
    ([key, value]) => (node.kind === "object" ? `${JSON.stringify(key)}: ` : "") + writeJson(value, scalar),
  );
  return node.kind === "object" ? `{${items.join(", ")}}` : `[${items.join(", ")}]`;
}
