import { expect, test } from "vitest";
import type { JsonValue } from "../../api/generated";
import { fieldsToJson, jsonToFields, pythonCall } from "./arguments";

const parameter = (name: string, schema: JsonValue, call_as = name) => ({
  name,
  call_as,
  required: false,
  schema,
});

const PARAMETERS = [
  parameter("from", { anyOf: [{ type: "string" }, { type: "null" }] }, "from_"),
  parameter("id", { type: "integer" }),
  parameter("flags", { type: "object" }),
  parameter("anything", {}),
];

test.each([
  [{}, "t()"],
  [{ from: "12", id: "" }, 't(from_="12")'],
  [{ id: "9223372036854775809" }, "t(id=9223372036854775809)"],
  [{ flags: '{"a":[true,null,"true","\\/"],"b":{}}' }, 't(flags={"a": [True, None, "true", "/"], "b": {}})'],
  [{ anything: "two words" }, 't(anything="two words")'],
  [{ id: "twelve" }, null],
])("the fields %j make the call %s", (fields, call) => {
  const json = fieldsToJson(new Map(Object.entries(fields)), PARAMETERS);
  expect(json && pythonCall("t", json, PARAMETERS)).toBe(call);
});

test("JSON goes into the form only if nothing is lost", () => {
  expect(jsonToFields('{"from": "a", "id": 1}', PARAMETERS)).toEqual(
    new Map([
      ["from", "a"],
      ["id", "1"],
    ]),
  );
  for (const json of ['{"other": 1}', '{"from": null}', '{"from": ""}', "[1]", "{"]) {
    expect(jsonToFields(json, PARAMETERS)).toBeNull();
  }
  expect(pythonCall("t", '{"x-y": 1}', PARAMETERS)).toBe('t(**{"x-y": 1})');
});
