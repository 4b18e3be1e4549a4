import type { ServerView } from "../../api/generated";

export function ServerFacts({ server }: { server: ServerView }) {
  const { transport, target, call_as, pid, overrides } = server;
  return (
    <dl className="facts">
      <dt>{transport === "stdio" ? "Command" : "URL"}</dt>
      <dd>
        <code>{target}</code>
      </dd>
      <dt>Call as</dt>
      <dd>
        <code>{call_as}</code>
      </dd>
      <dt>Transport</dt>
      <dd>
        {transport}
        {pid !== null && <span className="muted"> · process {pid}</span>}
      </dd>
      {overrides.length > 0 && (
        <>
          <dt>Overrides</dt>
          <dd>
            {overrides.map(
              ({ client, enabled }) => `${client} has switched it ${enabled ? "on" : "off"} for itself. `,
            )}
            <span className="muted">An override lasts until the agent reconnects or you use the switch.</span>
          </dd>
        </>
      )}
    </dl>
  );
}
