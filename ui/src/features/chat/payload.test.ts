import { expect, test } from "vitest";
import { layOut } from "./payload";

test("JSON is indented with its integers exact, also inside the tags of `run`", () => {
  const [json, body] = ['{"id":12345678901234567891}', '{\n  "id": 12345678901234567891\n}'];
  const [before, after] = ["/* <external-content-1a2b> */", "/* </external-content-1a2b> */"];
  expect(layOut(json)).toEqual({ body, language: "json" });
  expect(layOut(`${before}\n${json}\n${after}`)).toEqual({ before, body, after, language: "json" });
});

test.each(["", '{"cut": ', "  two\n lines", "[".repeat(5000) + "]".repeat(5000)])(
  "other text, and JSON too deep to indent, is left alone (%#)",
  (text) => expect(layOut(text)).toEqual({ body: text, language: "text" }),
);
