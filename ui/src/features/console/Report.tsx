import { useMemo } from "react";
import type { Media, RunReport } from "../../api/generated";
import { CodeViewer } from "../../components/CodeViewer";
import { CopyButton } from "../../components/CopyButton";
import { Calls } from "./Calls";
import { Failure } from "./Failure";
import { indentJson } from "./json";
import { Part } from "./Part";
import { StoredValue } from "./StoredValue";

export function Report({ report }: { report: RunReport }) {
  const { calls, printed, error, handle, output, media } = report;
  return (
    <>
      {calls.length > 0 && <Calls calls={calls} />}
      {printed && (
        <Part title="Printed" actions={<CopyButton label="Copy the printed text" text={printed} />}>
          <div className="printed">
            <CodeViewer label="Printed text" text={printed.replace(/\n$/, "")} />
          </div>
        </Part>
      )}
      {error && <Failure error={error} />}
      {media.length > 0 && (
        <Part title="Media">
          {media.map((item, index) => (
            <MediaItem key={index} media={item} />
          ))}
        </Part>
      )}
      {handle && <StoredValue handle={handle} />}
      {!handle && output && <Value output={output} isJson={report.is_json} />}
      {!error && !handle && !output && media.length === 0 && (
        <Part title="Value">
          <p className="muted">No value. End the code with an expression, or return one.</p>
        </Part>
      )}
    </>
  );
}

function Value({ output, isJson }: { output: string; isJson: boolean }) {
  const text = useMemo(() => (isJson ? indentJson(output) : output), [output, isJson]);
  return (
    <Part title="Value" actions={<CopyButton label="Copy the value" text={text} />}>
      <CodeViewer label="Value text" text={text} isJson={isJson} />
    </Part>
  );
}

function MediaItem({ media: { mime_type: type, data } }: { media: Media }) {
  // The type comes from a tool, so only its plain form goes into the URL.
  const [essence, kind] = type.toLowerCase().match(/^(image|audio)\/[\w.+-]+/) ?? [];
  const source = `data:${essence};base64,${data}`;
  return (
    <figure className="media">
      {kind === "image" && <img src={source} alt="Returned by the run" />}
      {/* biome-ignore lint/a11y/useMediaCaption: tools send no captions. */}
      {kind === "audio" && <audio src={source} controls />}
      <figcaption className="caption">{kind ? type : `${type} cannot be shown here.`}</figcaption>
    </figure>
  );
}
