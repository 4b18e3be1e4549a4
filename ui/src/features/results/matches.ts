/** The matching line numbers, which ascend, with `context` lines on either side of each. */
export function withContext(numbers: number[], context: number, totalLines: number): number[] {
  const lines: number[] = [];
  for (const number of numbers) {
    const last = Math.min(totalLines, number + context);
    for (let line = Math.max((lines.at(-1) ?? 0) + 1, number - context); line <= last; line++)
      lines.push(line);
  }
  return lines;
}

/**
 * What to mark inside matching lines. The engine's regexes take linear time, but JavaScript's backtrack, so
 * a pattern with more than one repeat, or with groups, gets no marks.
 */
export function markPattern(search: string, fuzzy: boolean): RegExp | null {
  const source = fuzzy ? (search.match(/[\p{L}\p{N}]+/gu) ?? []).join("|") : search;
  const operators = source.replace(/\\./g, "");
  if (source === "" || operators.includes("(") || (operators.match(/[*+?{]/g) ?? []).length > 1) return null;
  try {
    return new RegExp(`(${source})`, "i");
  } catch {
    return null;
  }
}
