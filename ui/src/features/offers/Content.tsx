import type { JsonValue } from "../../api/generated";
import { CopyButton } from "../../components/CopyButton";
import { CodeViewer } from "../../components/editor/CodeViewer";
import { asObject, asText } from "../../lib/shapes";
import { MediaItem } from "../run/MediaItem";

/** One part of a resource, or one block of a prompt. A block of an unknown kind shows as its JSON. */
export function Content({ block, caption }: { block: JsonValue | undefined; caption?: string }) {
  const outer = asObject(block);
  const { text, blob, data, mimeType } = outer.type === "resource" ? asObject(outer.resource) : outer;
  const [bytes, type] = [asText(blob ?? data), asText(mimeType)];
  if (bytes) return <MediaItem media={{ mime_type: type, data: bytes }} />;

  const isText = typeof text === "string";
  const shown = isText ? text : JSON.stringify(block ?? null, null, 2);
  return (
    <div className="offer-content">
      <header>
        <span className="caption truncate">{[caption, type].filter(Boolean).join(" · ")}</span>
        <CopyButton label="Copy the text" text={shown} />
      </header>
      <div className="code-block">
        <CodeViewer
          label="Content"
          text={shown}
          language={isText && !type.endsWith("json") ? "text" : "json"}
        />
      </div>
    </div>
  );
}
