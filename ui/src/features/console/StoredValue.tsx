import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import { Button } from "../../components/Button";
import { CodeViewer } from "../../components/CodeViewer";
import { CopyButton } from "../../components/CopyButton";
import { ErrorPlacard, Loading } from "../../components/Placard";
import { Part } from "./Part";

const PAGE_LINES = 500;

/** A value too large to send whole, read from the engine a page at a time. */
export function StoredValue({ handle }: { handle: string }) {
  // Pages are also bounded in bytes, so going back needs the offsets already visited.
  const [offsets, setOffsets] = useState([1]);
  const offset = offsets.at(-1) ?? 1;
  const {
    data: page,
    error,
    isPlaceholderData,
    refetch,
  } = useQuery({
    queryKey: ["read_result", handle, offset],
    queryFn: () =>
      call("read_result", {
        handle,
        offset,
        limit: PAGE_LINES,
        search: "",
        fuzzy: false,
        tail: 0,
        context: 0,
      }),
    placeholderData: keepPreviousData,
  });

  const actions = (
    <>
      <span className="caption">{page?.progress}</span>
      <Button
        label="Previous page"
        icon={ChevronLeft}
        variant="icon"
        disabled={offsets.length === 1}
        onClick={() => setOffsets(offsets.slice(0, -1))}
      />
      <Button
        label="Next page"
        icon={ChevronRight}
        variant="icon"
        disabled={!page?.has_more || isPlaceholderData}
        onClick={() => page && setOffsets([...offsets, page.offset + page.returned])}
      />
      <CopyButton label={`Copy the handle, ${handle}`} text={handle} />
    </>
  );

  return (
    <Part title="Value" actions={actions}>
      {error && <ErrorPlacard title="The stored result could not be read" error={error} onRetry={refetch} />}
      {!error && !page && <Loading label="Reading the stored result…" />}
      {!error && page && (
        <div className="stored-page" key={page.offset}>
          <CodeViewer label="Value text" text={page.content} />
        </div>
      )}
    </Part>
  );
}
