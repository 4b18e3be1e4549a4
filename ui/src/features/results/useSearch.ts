import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { call } from "../../api/client";
import type { ResultRow } from "../../api/generated";
import { formatCount, formatNumber } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import type { Selection } from "./Lines";
import { markPattern, withContext } from "./matches";

/** A search of one result: its settings, and the lines that it leaves. */
export function useSearch({ handle, total_lines }: ResultRow) {
  const [text, setText] = useState("");
  const [mode, setMode] = useState<"regex" | "fuzzy">("regex");
  const [context, setContext] = useState(2);
  const request = { handle, search: useDebounced(text, 250), fuzzy: mode === "fuzzy" };
  const { data, error, isFetching } = useQuery({
    queryKey: ["find_lines", request],
    // The lines of the last search stay up during the next, so they carry their own request.
    queryFn: async () => (request.search === "" ? null : { request, ...(await call("find_lines", request)) }),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 5000,
  });
  const found = text === "" ? null : data;

  const selection = useMemo((): Selection | undefined => {
    if (!found) return undefined;
    return {
      key: [found.request, context],
      numbers: withContext(found.numbers, context, total_lines),
      matches: new Set(found.numbers),
      pattern: markPattern(found.request.search, found.request.fuzzy),
    };
  }, [found, context, total_lines]);

  function summary() {
    if (text !== "" && (isFetching || text !== request.search)) return "Searching…";
    if (!found) return null;
    const cut =
      found.total > found.numbers.length ? `, the first ${formatNumber(found.numbers.length)} shown` : "";
    return formatCount(found.total, "matching line") + cut;
  }

  return {
    text,
    setText,
    mode,
    setMode,
    context,
    setContext,
    selection,
    summary: summary(),
    error: text === "" ? null : error,
  };
}
