import type { ServiceView } from "../../api/generated";
import type { Switches } from "../../api/useSwitch";
import { Switch } from "../../components/Switch";
import { formatCount } from "../../lib/format";
import { UnsavedMark } from "../drafts/DraftControls";
import type { Listed } from "../drafts/drafts";
import type { ServiceForm } from "./form";
import { ServiceState } from "./ServiceState";

export type Row = Listed<ServiceView, ServiceForm>;

function summary({ tool_count, warnings, source }: ServiceView): string {
  if (tool_count === 0) return source;
  const operations = formatCount(tool_count, "operation");
  return warnings.length > 0 ? `${operations} · ${formatCount(warnings.length, "warning")}` : operations;
}

export function ServiceRow({
  row: { name, saved: service, draft },
  switches,
}: {
  row: Row;
  switches: Switches;
}) {
  return (
    <div className="server-row">
      <div className="two-lines">
        <div>
          <span className="row-name truncate" title={name}>
            {name}
          </span>
        </div>
        <div className="caption">
          <span className="truncate">{service ? summary(service) : "Not saved yet"}</span>
        </div>
      </div>
      {draft && <UnsavedMark />}
      {service && (
        <>
          <ServiceState service={service} />
          {/* Tab stops once at the list, where Space flips the selected row's switch. */}
          <Switch
            label={name}
            checked={switches.isOn(service)}
            tabIndex={-1}
            onChange={() => switches.flip(service)}
          />
        </>
      )}
    </div>
  );
}
