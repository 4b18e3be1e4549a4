import type { Completion } from "@codemirror/autocomplete";
import type { ToolView } from "../../api/generated";

export interface Suggestions {
  /** Where the word being completed starts. */
  from: number;
  options: Completion[];
}

/** The packs, tools or parameters that fit after `before`, the code up to the cursor. */
export function suggest(before: string, tools: ToolView[]): Suggestions | null {
  const code = withoutLiterals(before);
  if (code === null) return null;
  const word = trailingPath(code);
  const dot = word.lastIndexOf(".");
  const from = before.length - (word.length - dot - 1);
  if (dot >= 0) return { from, options: toolsOf(word.slice(0, dot + 1), tools) };

  const parameters = parametersAfter(code.slice(0, code.length - word.length), tools);
  return { from, options: parameters ?? packs(tools) };
}

function packs(tools: ToolView[]): Completion[] {
  const names = new Set(tools.map(({ name }) => name.replace(/\..*/, "")));
  return [...names].map((label) => ({ label, type: "namespace", detail: "pack", boost: 1 }));
}

function toolsOf(prefix: string, tools: ToolView[]): Completion[] {
  return tools
    .filter(({ name }) => name.startsWith(prefix))
    .map(({ name, signature, description }) => ({
      label: name.slice(prefix.length),
      type: "function",
      info: `${signature}\n\n${description}`.trim(),
    }));
}

/** The parameters not yet given, if `code` ends where an argument of a tool starts. */
function parametersAfter(code: string, tools: ToolView[]): Completion[] | null {
  if (!/[(,]$/.test(code.trimEnd())) return null;
  const { start, contents } = openBracket(code);
  if (code[start] !== "(") return null;
  const callee = trailingPath(code.slice(0, start));
  const tool = tools.find(({ name }) => name === callee);
  if (!tool) return null;

  const given = contents.split(",").map((argument) => argument.split("=")[0]?.trim());
  return tool.parameters
    .filter((name) => !given.includes(name))
    .map((name, index) => ({
      label: `${name}=`,
      type: "property",
      info: tool.signature,
      // Declared order, ahead of Python's own names.
      boost: Math.max(99 - index, 1),
    }));
}

/** The innermost unclosed bracket, and the text directly inside it. */
function openBracket(code: string): { start: number; contents: string } {
  let depth = 0;
  let contents = "";
  for (let index = code.length - 1; index >= 0; index--) {
    const character = code.charAt(index);
    if (")]}".includes(character)) depth += 1;
    else if ("([{".includes(character)) {
      if (depth === 0) return { start: index, contents };
      depth -= 1;
    } else if (depth === 0) contents = character + contents;
  }
  return { start: -1, contents };
}

/** The dotted name that `code` ends with. */
function trailingPath(code: string): string {
  let start = code.length;
  while (/[\p{ID_Continue}.]/u.test(code.charAt(start - 1))) start -= 1;
  return code.slice(start);
}

// Each group takes part only when its literal is closed.
const LITERALS = /#.*(\n)?|("""|''')(?:\\.|[\s\S])*?(?:(\2)|$)|(["'])(?:\\[\s\S]|(?!\4).)*(\4|\n)?/g;

/** Blanks strings and comments, whose brackets mean nothing. Null if the code ends inside one. */
function withoutLiterals(code: string): string | null {
  let open = false;
  const blanked = code.replace(LITERALS, (_, commentEnd, _long, longEnd, _short, shortEnd) => {
    open = !(commentEnd ?? longEnd ?? shortEnd);
    return commentEnd ?? '""';
  });
  return open ? null : blanked;
}
