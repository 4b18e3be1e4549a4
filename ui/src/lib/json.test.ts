import { expect, test } from "vitest";
import { indentJson } from "./json";

test("lays out values as JSON.stringify does, whatever their strings hold", () => {
  const value = { a: [1, { b: null }, [], {}], 'k":,': "{[\\", text: 'two  "spaces"\n', ok: true };
  const indented = JSON.stringify(value, null, 2);
  expect(indentJson(JSON.stringify(value))).toBe(indented);
  expect(indentJson(indented)).toBe(indented);
});

test("keeps numbers and the order of keys as written", () => {
  expect(indentJson('{"2":12345678901234567890123,"1":1.0}')).toBe(
    '{\n  "2": 12345678901234567890123,\n  "1": 1.0\n}',
  );
});
