import { expect, test } from "vitest";
import { summarise, unquote } from "./excerpts";

test("arguments read as keywords, whole or cut", () => {
  expect(['{"a":1,"b":["x"]}', "{}", '{"text":"lon'].map(summarise)).toEqual([
    'a=1, b=["x"]',
    "",
    'text="lon',
  ]);
});

test("a string is unquoted wherever it was cut", () => {
  expect(['"a\\nb"', '"a\\nb…', '"a\\u00…', '"a" and "b"', "[1]"].map(unquote)).toEqual([
    "a\nb",
    "a\nb…",
    "a…",
    '"a" and "b"',
    "[1]",
  ]);
});
