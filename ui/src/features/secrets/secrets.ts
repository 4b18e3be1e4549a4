import { call } from "../../api/client";
import { refresh } from "../../api/queries";

/** How the config names a secret in the store. */
export const reference = (name: string) => `\${keyring:${name}}`;

/** Null deletes it. */
export async function saveSecret(name: string, value: string | null): Promise<void> {
  await call("set_secret", { name, value });
  await refresh("list_secrets", "list_packs");
}
