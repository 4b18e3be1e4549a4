import { type UseQueryOptions, useQueries } from "@tanstack/react-query";
import { useDebounced } from "../lib/useDebounced";
import type { ApiError } from "./generated";

/** Dragging a scrollbar passes hundreds of pages that nobody reads. */
const SETTLE_MS = 40;

/** Fetches the pages of a long list around row `near`. A page is larger than any window. */
export function usePages<Page>(
  near: number,
  count: number,
  size: number,
  pageQuery: (start: number) => UseQueryOptions<Page, ApiError>,
) {
  const middle = useDebounced(Math.floor(near / size), SETTLE_MS);
  const starts = [middle, middle + 1, middle - 1]
    .map((page) => page * size)
    .filter((start) => start >= 0 && start < count);
  const pages = useQueries({ queries: starts.map((start) => ({ ...pageQuery(start), gcTime: 5000 })) });
  return {
    pageOf: (index: number) => pages[starts.indexOf(index - (index % size))]?.data,
    failed: pages.find((page) => page.error),
  };
}
