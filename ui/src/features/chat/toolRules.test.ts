import { expect, test } from "vitest";
import { chosenTools, switchTools } from "./toolRules";

const tool = (name: string, is_selected = false) => ({ name, summary: "", tokens: 1, is_selected });
const [log, diff, now] = [tool("git.log", true), tool("git.diff", true), tool("time.now")];
const TOOLS = [log, diff, now];

test("the engine's word counts for the default, and for rules that the selector does not write", () => {
  expect([...chosenTools(TOOLS, null)]).toEqual(["git.log", "git.diff"]);
  expect([...chosenTools(TOOLS, ["g*"])]).toEqual(["git.log", "git.diff"]);
  expect([...chosenTools(TOOLS, ["time.*", "git.diff"])]).toEqual(["git.diff", "time.now"]);
});

test("a whole pack is one rule, and a pack that is away keeps its own", () => {
  expect(switchTools(TOOLS, null, [diff], false)).toEqual(["git.log"]);
  expect(switchTools(TOOLS, ["git.log", "away.*"], [diff], true)).toEqual(["git.*", "away.*"]);
  expect(switchTools(TOOLS, ["git.*"], [log, diff], false)).toEqual([]);
});
