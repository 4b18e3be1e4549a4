import type { PackView, ToolDetail } from "../../api/generated";
import { CopyFact } from "../../components/CopyFact";
import { CodeViewer } from "../../components/editor/CodeViewer";
import { ScrollPage } from "../../components/ScrollPage";
import { Section } from "../../components/Section";
import { SafetyBadges } from "./SafetyBadges";

/** A tool's names and schemas. */
export function ToolFacts({ pack, tool }: { pack: PackView; tool: ToolDetail }) {
  const { safety, approval } = tool;
  const schemas = { "Input schema": tool.input_schema, "Output schema": tool.output_schema };
  const hasBadges = safety.read_only !== null || safety.destructive || safety.idempotent || approval;
  return (
    <ScrollPage>
      <dl className="facts">
        <dt>Pack</dt>
        <dd>{tool.pack}</dd>
        <dt>Original name</dt>
        <dd>
          <code>{tool.wire_name}</code>
        </dd>
        <CopyFact term="Id" text={tool.id} />
        <CopyFact term="Address" text={`${pack.address}/${tool.name.slice(pack.call_as.length + 1)}`} />
        {tool.request_line && <CopyFact term="Request" text={tool.request_line} />}
        <dt>Safety</dt>
        <dd className="buttons">
          {hasBadges ? <SafetyBadges safety={safety} approval={approval} /> : "Not stated"}
        </dd>
      </dl>
      {Object.entries(schemas).map(
        ([title, schema]) =>
          schema && (
            <Section key={title} title={title}>
              <CodeViewer label={`${title} text`} text={JSON.stringify(schema, null, 2)} language="json" />
            </Section>
          ),
      )}
    </ScrollPage>
  );
}
