import { expect, test } from "vitest";
import { toEntry, toForm } from "./form";

test("an empty allow list stays apart from having none", () => {
  const nothing = toForm({ name: "p", definition: { allow: [] } });
  expect(toEntry(nothing).definition).toEqual({ allow: [] });
  expect(toEntry({ ...nothing, reach: "all" }).definition).toEqual({});
  const everything = toForm({ name: "p", definition: {} });
  expect(toEntry({ ...everything, reach: "listed" }).definition).toEqual({ allow: [] });
});

test("only the fields that were changed are written", () => {
  const form = toForm({ name: "p", definition: { allow: "git:*", expose: "run", read_only: true } });
  expect(toEntry({ ...form, deny: " *:delete* \n\n", readOnly: false }).definition).toEqual({
    allow: "git:*",
    expose: "run",
    deny: ["*:delete*"],
  });
});
