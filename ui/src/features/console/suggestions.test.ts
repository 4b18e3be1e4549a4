import { expect, test } from "vitest";
import { suggest } from "./suggestions";

const tool = (name: string, pack: string, ...parameters: string[]) => ({
  name,
  pack,
  parameters,
  signature: `${name}(${parameters.join(", ")})`,
  description: "",
});

const TOOLS = [
  tool("git.log", "git", "repo", "count"),
  tool("git.show", "git", "revision"),
  tool("my_docs.查找", "my-docs", "query"),
];

test.each([
  ["x = gi", ["git", "my_docs"]],
  ["git.", ["log", "show"]],
  ["my_docs.查", ["查找"]],
  ["other.git.", []],
  ["git.log(", ["repo=", "count="]],
  ['git.log(repo="a), count=",\n  c', ["count="]],
  ["git.log(repo=f(1, count=2), ", ["count="]],
  ["git.log(repo=git.show(", ["revision="]],
  ["git.log(repo=", ["git", "my_docs"]],
  ["git.log(repo=[1, ", ["git", "my_docs"]],
  ["git.log(  # it's (open\n", ["repo=", "count="]],
  ["'''a\n'b'''\ngit.", ["log", "show"]],
  ['git.log(repo="git.', undefined],
  ['"""\ngit.', undefined],
  ["# git.", undefined],
])("after %j", (before, labels) => {
  expect(suggest(before, TOOLS)?.options.map(({ label }) => label)).toEqual(labels);
});

test("replaces only the word being typed", () => {
  expect(suggest('"text" + git.lo', TOOLS)?.from).toBe('"text" + git.'.length);
});
