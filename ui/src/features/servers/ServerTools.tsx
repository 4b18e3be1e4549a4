import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { ToolView } from "../../api/generated";
import { toolsQuery } from "../../api/queries";
import { FilterInput } from "../../components/FilterInput";
import { ErrorPlacard, Loading } from "../../components/Placard";
import { VirtualList } from "../../components/VirtualList";
import { filterItems } from "../../lib/filter";

export function ServerTools({ pack }: { pack: string }) {
  const { data, error, refetch } = useQuery(toolsQuery);
  const [filter, setFilter] = useState("");
  // Held here because a row is dropped once it scrolls out of sight.
  const [openTool, setOpenTool] = useState<string | null>(null);

  if (error) return <ErrorPlacard title="The tools could not be listed" error={error} onRetry={refetch} />;
  if (!data) return <Loading label="Loading tools…" />;

  const tools = data.filter((tool) => tool.pack === pack);
  const shown = filterItems(tools, filter, (tool) => `${tool.name} ${tool.description}`);
  return (
    <div className="pane server-section">
      <header className="bar">
        <h3>Tools</h3>
        <span className="caption">{filter ? `${shown.length} of ${tools.length}` : tools.length}</span>
        <span className="push" />
        <FilterInput label="Filter tools" value={filter} onChange={setFilter} />
      </header>
      {shown.length === 0 ? (
        <p className="placard">{filter ? "No tool matches the filter." : "This server offers no tools."}</p>
      ) : (
        <VirtualList label="Tools" className="scroll" items={shown} rowHeight={53}>
          {(tool) => (
            <ToolRow
              tool={tool}
              open={tool.name === openTool}
              onToggle={() => setOpenTool(tool.name === openTool ? null : tool.name)}
            />
          )}
        </VirtualList>
      )}
    </div>
  );
}

function ToolRow({ tool, open, onToggle }: { tool: ToolView; open: boolean; onToggle(): void }) {
  const clipped = open ? undefined : "truncate";
  const parameters = tool.signature.replace(/^[^(]*/, "");
  return (
    <div className="tool">
      <button type="button" aria-expanded={open} onClick={onToggle}>
        <ChevronRight />
        <code className={clipped}>
          <b>{tool.name}</b>
          {parameters}
        </code>
      </button>
      <p className={clipped}>{tool.description || "No description."}</p>
    </div>
  );
}
