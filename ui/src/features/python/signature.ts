import { findTool, type Registry } from "./names";
import { openCall, withoutLiterals } from "./scan";

/** A signature cut in three, with the parameter being typed in the middle. */
type SignatureParts = [before: string, active: string, after: string];

/** The signature of the tool whose call `before`, the code up to the cursor, ends inside. */
export function signatureAt(before: string, registry: Registry): SignatureParts | null {
  const call = openCall(withoutLiterals(before).blanked);
  const tool = call && findTool(call.callee, registry);
  if (!tool) return null;
  const { signature, parameters } = tool;
  const name = call.given.at(-1) ?? "";
  const found = parameters.includes(name) && new RegExp(`(?<=\\(|, )${name}(?=[:=,)])`).exec(signature);
  if (!found) return [signature, "", ""];
  return [signature.slice(0, found.index), name, signature.slice(found.index + name.length)];
}
