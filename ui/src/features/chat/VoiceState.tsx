import { useQuery } from "@tanstack/react-query";
import { query } from "../../api/queries";
import { Meter } from "../../components/Meter";
import { Warnings } from "../../components/Warnings";
import { formatBytes } from "../../lib/format";

/** The voice's download, or what kept it from speaking. */
export function VoiceState() {
  const { data: status } = useQuery(query("voice_status", {}));
  if (!status) return null;
  const { voice, fetched_bytes: fetched, size_bytes: size, problem } = status;
  if (fetched === null) return <Warnings label="Problems with speech" messages={problem ? [problem] : []} />;
  return (
    <div className="stack">
      <p className="progress caption">
        <span className="truncate">Downloading the voice {voice}</span>
        <span className="push">
          {formatBytes(fetched)}
          {size ? ` of ${formatBytes(size)}` : ""}
        </span>
      </p>
      <Meter label="Voice download" value={size ? fetched : null} max={size ?? 1} />
    </div>
  );
}
