import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const css = readFileSync(new URL("tokens.css", import.meta.url), "utf8");

const PANES = ["window", "surface", "inset", "hover", "selected", "selection"];
const CODE = ["code-keyword", "code-string", "code-number", "code-name"];
const PAIRINGS = [
  { inks: ["text", "text-muted", "accent", "success", "warning", "danger"], papers: PANES, least: 4.5 },
  {
    inks: [...CODE, "text", "text-muted"],
    papers: ["surface", "inset", "selection", "danger-surface"],
    least: 4.5,
  },
  {
    inks: ["text", "text-muted", "warning", "danger"],
    papers: ["warning-surface", "danger-surface"],
    least: 4.5,
  },
  { inks: ["on-accent"], papers: ["accent", "danger"], least: 4.5 },
  { inks: ["control"], papers: PANES, least: 3 },
];

function luminance(theme: string, token: string): number {
  const hex = css.match(new RegExp(`"${theme}"[^}]*--${token}: #(\\w{6});`))?.[1];
  if (!hex) throw new Error(`The ${theme} theme has no --${token}`);
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const channel = Number.parseInt(hex.slice(index * 2, index * 2 + 2), 16) / 255;
    return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
  }, 0);
}

test.each(["light", "dark"])("the %s theme meets WCAG AA", (theme) => {
  for (const { inks, papers, least } of PAIRINGS) {
    for (const ink of inks) {
      for (const paper of papers) {
        const ratio = (luminance(theme, ink) + 0.05) / (luminance(theme, paper) + 0.05);
        expect.soft(Math.max(ratio, 1 / ratio), `${ink} on ${paper}`).toBeGreaterThanOrEqual(least);
      }
    }
  }
});
