import { expect, test } from "vitest";
import { keysNotShown, toEntry, toForm } from "./form";

const definition = { openapi: "a.yaml", variables: { port: 80 }, overlays: ["b.yaml"], parent: "work" };

test("only the fields that were changed are written", () => {
  const form = toForm({ name: "api", definition });
  expect(toEntry(form).definition).toEqual(definition);
  expect(toEntry({ ...form, overlays: " ", timeout: "2.5", workflows: "c.yaml\n" }).definition).toEqual({
    openapi: "a.yaml",
    variables: { port: 80 },
    parent: "work",
    timeout: 2.5,
    workflows: ["c.yaml"],
  });
  expect(keysNotShown(form)).toEqual(["parent"]);
});

test("the switch and the credentials make no difference to the form", () => {
  const switched = { ...definition, enabled: false, auth: { key: "text" } };
  expect(toForm({ name: "api", definition: switched })).toEqual(toForm({ name: "api", definition }));
});
