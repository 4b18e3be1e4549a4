import { expect, test } from "vitest";
import { namesUsed, quoteForJinja } from "./template";

test("only the names that a template leaves open are offered as parameters", () => {
  const body =
    "{% set n = 2 %}{% for k, v in m %}{{ k }}{{ v.x }}{{ n }}{% endfor %}{{ path | upper }}{{ path }}";
  expect(namesUsed(body + quoteForJinja('f"{{quoted}}"'))).toEqual(["path"]);
});
