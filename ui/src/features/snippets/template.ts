/** A template that renders as exactly this code, even where the code has Jinja's braces. */
export function quoteForJinja(code: string): string {
  return /\{[{%#]/.test(code) ? `{% raw %}${code}{% endraw %}` : code;
}

const CONSTANTS = ["true", "false", "none", "True", "False", "None", "loop", "not"];

/** The plain `{{ name }}` values that a template uses and does not define itself. */
export function namesUsed(body: string): string[] {
  const defined = [...body.matchAll(/\{%-?\s*(?:for|set|with|macro)\s+(.*?)(?:\sin\s|=|%\})/g)].flatMap(
    ([, names = ""]) => names.split(/\W+/),
  );
  const live = body.replace(/\{% raw %\}[\s\S]*?\{% endraw %\}/g, "");
  const used = [...live.matchAll(/\{\{-?\s*([A-Za-z_]\w*)\s*(?:\}\}|[|.-])/g)].map(([, name = ""]) => name);
  return [...new Set(used)].filter((name) => !defined.includes(name) && !CONSTANTS.includes(name));
}
