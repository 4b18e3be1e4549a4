import { useQuery } from "@tanstack/react-query";
import type { ImportSource } from "../../api/generated";
import { query } from "../../api/queries";
import { configStore } from "../../lib/store";

export const INSTALLED_CLIENTS: ImportSource = { file: null, text: null, project: null };

export const isImporting = configStore(false);

/** No event tells of the files that it reads, so each visit reads them again. */
export function useImportPreview(source: ImportSource, enabled = true) {
  return useQuery({ ...query("preview_import", source), enabled, staleTime: 0, gcTime: 0 });
}
