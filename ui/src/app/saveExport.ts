import { call, callDesktop } from "../api/client";
import type { Export } from "../api/generated";
import { toast } from "./toasts";

/** Saves through a native dialog in the app, and as a download in a browser. */
export async function saveExport(what: Export): Promise<void> {
  if (callDesktop) {
    const path = await callDesktop("save_export", what);
    if (path) toast(`Saved to ${path}`);
    return;
  }
  const { name, text } = await call("export", what);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // The browser reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
