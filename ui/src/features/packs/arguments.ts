import type { ParameterView } from "../../api/generated";
import { isJson, type JsonNode, parseJson, writeJson } from "../../lib/json";
import { asList, asObject, asText } from "../../lib/shapes";

/** What is typed into each parameter's field. An empty one is left out of the call. */
export type Fields = ReadonlyMap<string, string>;

/** What the form needs to know of a parameter's schema. */
export interface Shape {
  /** Such as `string` or `array`. Empty where it may be several. */
  type: string;
  /** As JSON text, where the schema lists them. */
  choices: string[];
  description: string;
  default?: string;
}

export function shapeOf(parameter: ParameterView): Shape {
  const schema = asObject(parameter.schema);
  // Optional parameters are often written as "this or null".
  const union = schema.anyOf ?? schema.oneOf;
  const variants = asList(union)
    .map(asObject)
    .filter(({ type }) => type !== "null");
  const {
    type,
    enum: listed,
    description,
    default: fallback,
  } = { ...(variants.length === 1 && variants[0]), ...schema };
  const types = [type].flat().filter((name) => typeof name === "string" && name !== "null");
  const only = types.length === 1 ? String(types[0]) : "";
  const choices = only === "boolean" ? [true, false] : listed;
  return {
    type: only,
    choices: Array.isArray(choices) ? choices.map((choice) => JSON.stringify(choice)) : [],
    description: asText(description),
    default: fallback === undefined || fallback === null ? undefined : JSON.stringify(fallback),
  };
}

/** Whether the field holds plain text. Every other holds JSON. */
export function isText({ type, choices }: Shape): boolean {
  return type === "string" && choices.length === 0;
}

/** A field as JSON text, or null if it makes no sense. */
export function fieldToJson(text: string, shape: Shape): string | null {
  if (!isText(shape) && isJson(text)) return text;
  return isText(shape) || shape.type === "" ? JSON.stringify(text) : null;
}

export function fieldsToJson(fields: Fields, parameters: ParameterView[]): string | null {
  const members: string[] = [];
  for (const parameter of parameters) {
    const text = fields.get(parameter.name);
    if (!text) continue;
    const json = fieldToJson(text, shapeOf(parameter));
    if (json === null) return null;
    members.push(`${JSON.stringify(parameter.name)}: ${json}`);
  }
  return `{${members.join(", ")}}`;
}

/** Null unless the text is a JSON object. */
export function membersOf(json: string): [string, JsonNode][] | null {
  const node = isJson(json) && parseJson(json);
  return node && node.kind === "object" ? node.entries : null;
}

/** Null where the form could not hold all of it. */
export function jsonToFields(json: string, parameters: ParameterView[]): Fields | null {
  const members = membersOf(json);
  const fields = new Map<string, string>();
  for (const [name, node] of members ?? []) {
    const parameter = parameters.find((candidate) => candidate.name === name);
    if (!parameter) return null;
    const text = isText(shapeOf(parameter)) ? JSON.parse(writeJson(node)) : writeJson(node);
    if (typeof text !== "string" || text === "") return null;
    fields.set(name, text);
  }
  return members && fields;
}

const CONSTANTS: Record<string, string> = { true: "True", false: "False", null: "None" };

function pythonScalar(text: string): string {
  // Written again, because Python reads `\/` and surrogate pairs differently.
  return text.startsWith('"') ? JSON.stringify(JSON.parse(text)) : (CONSTANTS[text] ?? text);
}

export function pythonCall(tool: string, json: string, parameters: ParameterView[]): string | null {
  const written = membersOf(json)?.map(([name, node]) => {
    const keyword = parameters.find((parameter) => parameter.name === name)?.call_as;
    const value = writeJson(node, pythonScalar);
    return keyword ? `${keyword}=${value}` : `**{${JSON.stringify(name)}: ${value}}`;
  });
  return written ? `${tool}(${written.join(", ")})` : null;
}
