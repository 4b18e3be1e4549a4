import { showConfigFile } from "../settings/state";

/** Names the keys of an entry that its form has no field for. */
export function OtherKeys({ keys }: { keys: string[] }) {
  if (keys.length === 0) return null;
  return (
    <div className="field">
      <span className="field-label">Other keys</span>
      <p className="other-keys muted">
        <code>{keys.join(", ")}</code> kept as in{" "}
        <button type="button" className="link" onClick={() => showConfigFile()}>
          the config file
        </button>
      </p>
    </div>
  );
}
