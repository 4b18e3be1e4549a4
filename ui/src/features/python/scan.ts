/** The call that `code`, which has no literals, ends inside, and its arguments so far. */
export function openCall(code: string): { callee: string; given: string[] } | null {
  const { start, contents } = openBracket(code);
  if (code[start] !== "(") return null;
  const given = contents.split(",").map((argument) => argument.split("=")[0]?.trim() ?? "");
  return { callee: trailingPath(code.slice(0, start)), given };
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
export function trailingPath(code: string): string {
  let start = code.length;
  while (/[\p{ID_Continue}.]/u.test(code.charAt(start - 1))) start -= 1;
  return code.slice(start);
}

// Each group takes part only when its literal is closed.
const LITERALS = /#.*(\n)?|("""|''')(?:\\.|[\s\S])*?(?:(\2)|$)|(["'])(?:\\[\s\S]|(?!\4).)*(\4|\n)?/g;

/** Blanks strings and comments, whose brackets mean nothing, and tells whether the code ends inside one. */
export function withoutLiterals(code: string): { blanked: string; open: boolean } {
  let open = false;
  const blanked = code.replace(LITERALS, (_, commentEnd, _long, longEnd, _short, shortEnd) => {
    open = !(commentEnd ?? longEnd ?? shortEnd);
    return commentEnd ?? '""';
  });
  return { blanked, open };
}
