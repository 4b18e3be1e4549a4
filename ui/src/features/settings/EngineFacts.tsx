import { useQuery } from "@tanstack/react-query";
import { statusQuery } from "../../api/queries";
import { ActionButton } from "../../components/ActionButton";
import { Section } from "../../components/Section";

const HOSTS = { app: "Started by the app", headless: "On its own, without a window" };

export function EngineFacts() {
  const { data: status } = useQuery(statusQuery);
  if (!status) return null;
  return (
    <Section title="Engine" actions={<ActionButton action="config.reload" variant="quiet" />}>
      <dl className="card facts">
        <dt>Version</dt>
        <dd>{status.version}</dd>
        <dt>Runs</dt>
        <dd>
          {HOSTS[status.host]} <span className="muted">· process {status.pid}</span>
        </dd>
        <dt>Agents</dt>
        <dd>{status.clients.join(", ") || "None connected"}</dd>
        <dt>MCP over HTTP</dt>
        <dd>{status.http_url ? <code>{status.http_url}</code> : "Not served"}</dd>
        <dt>Config</dt>
        <dd>
          <code>{status.config_path}</code>
        </dd>
        <dt>Data and logs</dt>
        <dd>
          <code>{status.data_dir}</code>
        </dd>
      </dl>
    </Section>
  );
}
