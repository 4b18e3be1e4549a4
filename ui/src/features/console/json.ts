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
