import { ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { RowList } from "../../components/RowList";
import { formatCount } from "../../lib/format";
import { type JsonNode, parseJson, writeJson } from "../../lib/json";

interface Branch {
  name: string;
  node: JsonNode;
  depth: number;
  isOpen: boolean;
}

/** Longer lists start closed, so that their items line up. */
const FEW = 12;
const PREVIEW_LENGTH = 160;

function branchesOf(parent: JsonNode, flipped: ReadonlySet<JsonNode>, depth = 0): Branch[] {
  if (parent.kind === "scalar") return [];
  const opensByItself = depth === 0 && parent.entries.length <= FEW;
  return parent.entries.flatMap(([name, node]) => {
    const isOpen = node.kind !== "scalar" && opensByItself !== flipped.has(node);
    return [{ name, node, depth, isOpen }, ...(isOpen ? branchesOf(node, flipped, depth + 1) : [])];
  });
}

export function JsonTree({ json }: { json: string }) {
  const root = useMemo(() => parseJson(json), [json]);
  const [flipped, setFlipped] = useState<ReadonlySet<JsonNode>>(new Set());
  const [selected, setSelected] = useState(-1);
  const branches = useMemo(() => branchesOf(root, flipped), [root, flipped]);

  function setOpen(branch: Branch | undefined, open = !branch?.isOpen) {
    if (!branch || branch.isOpen === open) return;
    const next = new Set(flipped);
    if (!next.delete(branch.node)) next.add(branch.node);
    setFlipped(next);
  }

  if (branches.length === 0) return <code>{json}</code>;
  return (
    <div className="pane tree">
      <RowList
        label="Value tree"
        count={branches.length}
        rowHeight={24}
        selected={selected}
        selectedKey={selected}
        onSelect={setSelected}
        onClickRow={(index) => setOpen(branches[index])}
        keys={{
          ArrowRight: () => setOpen(branches[selected], true),
          ArrowLeft: () => setOpen(branches[selected], false),
          Enter: () => setOpen(branches[selected]),
        }}
        renderRow={(index) => <BranchRow {...(branches[index] as Branch)} />}
      />
    </div>
  );
}

function BranchRow({ name, node, depth, isOpen }: Branch) {
  return (
    <>
      <span className="twisty" data-open={isOpen} style={{ marginLeft: depth * 16 }}>
        {node.kind !== "scalar" && <ChevronRight aria-label={isOpen ? "Open" : "Closed"} />}
      </span>
      <code data-token="name">
        {name}
        <span className="muted">:</span>
      </code>
      {node.kind === "scalar" ? (
        <code className="truncate" data-token={tokenOf(node.text)} title={node.text}>
          {node.text}
        </code>
      ) : (
        <>
          <span className="caption">
            {formatCount(node.entries.length, node.kind === "array" ? "item" : "key")}
          </span>
          {!isOpen && <code className="muted truncate">{writeJson(node).slice(0, PREVIEW_LENGTH)}</code>}
        </>
      )}
    </>
  );
}

function tokenOf(text: string): string {
  if (text.startsWith('"')) return "string";
  return /^[-\d]/.test(text) ? "number" : "keyword";
}
