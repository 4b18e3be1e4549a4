import { expect, test } from "vitest";
import { markPattern, withContext } from "./matches";

test("contexts merge, and stop at both ends", () => {
  expect(withContext([1, 3, 10], 2, 11)).toEqual([1, 2, 3, 4, 5, 8, 9, 10, 11]);
});

test("a pattern that could backtrack for long gets no marks", () => {
  expect(["(a+)+$", ".*.*.*x", "[z-a]"].map((search) => markPattern(search, false))).toEqual([
    null,
    null,
    null,
  ]);
  expect("an Error(1)".split(markPattern("error\\(\\d+", false) ?? "")).toEqual(["an ", "Error(1", ")"]);
});
