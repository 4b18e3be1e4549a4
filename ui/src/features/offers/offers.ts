import type { JsonValue, ServerOffers } from "../../api/generated";
import { asList, asObject, asText } from "../../lib/shapes";

export type OfferKind = "resources" | "prompts";

/** A resource, a template of resources or a prompt. */
export interface Offer {
  /** What it is asked for by: a URI, a template for one, or a prompt's name. */
  id: string;
  description: string;
  isTemplate: boolean;
  parameters: { name: string; description: string; required: boolean }[];
}

function toOffer(item: JsonValue, key: "uri" | "uriTemplate" | "name"): Offer {
  const fields = asObject(item);
  return {
    id: asText(fields[key]),
    description: asText(fields.description) || asText(fields.title) || asText(fields.name),
    isTemplate: key === "uriTemplate",
    parameters: asList(fields.arguments)
      .map(asObject)
      .map(({ name, description, required }) => ({
        name: asText(name),
        description: asText(description),
        required: required === true,
      })),
  };
}

export function offersOf({ resources, templates, prompts }: ServerOffers, kind: OfferKind): Offer[] {
  if (kind === "prompts") return prompts.map((item) => toOffer(item, "name"));
  return [
    ...resources.map((item) => toOffer(item, "uri")),
    ...templates.map((item) => toOffer(item, "uriTemplate")),
  ];
}
