import { CodeViewer } from "../../components/editor/CodeViewer";
import { indentJson, isJson } from "../../lib/json";

/** The start of a value, as the history keeps it. JSON that is whole is laid out. */
export function Excerpt({ label, text }: { label: string; text: string }) {
  if (text === "") return <p className="muted small">Nothing</p>;
  const isWhole = /^[[{]/.test(text) && isJson(text);
  return (
    <CodeViewer label={label} text={isWhole ? indentJson(text) : text} language={isWhole ? "json" : "text"} />
  );
}
