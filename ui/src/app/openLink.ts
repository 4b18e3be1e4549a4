import { callDesktop } from "../api/client";

/** Opens a web page in the user's browser, with no way back to this window. */
export async function openLink(url: string): Promise<void> {
  if (callDesktop) await callDesktop("open_link", { url });
  else window.open(url, "_blank", "noopener,noreferrer");
}
