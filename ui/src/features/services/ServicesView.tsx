import { useQuery } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import { query } from "../../api/queries";
import { useSwitch } from "../../api/useSwitch";
import { ActionButton } from "../../components/ActionButton";
import { Browser } from "../../components/Browser";
import { ListView } from "../../components/ListView";
import { Placard } from "../../components/Placard";
import { TALL_ROW } from "../../components/RowList";
import { splitShare } from "../../components/Split";
import { filterItems } from "../../lib/filter";
import { formatNumber } from "../../lib/format";
import { useStore } from "../../lib/store";
import { useSelection } from "../../lib/useSelection";
import { listWithDrafts } from "../drafts/drafts";
import { CatalogDialog } from "./CatalogDialog";
import { ServiceDetail } from "./ServiceDetail";
import { ServiceEditor } from "./ServiceEditor";
import { type Row, ServiceRow } from "./ServiceRow";
import { isImportingCatalog, SERVICES, serviceInEdit, serviceList } from "./state";
import "./services.css";

const share = splitShare("services", 32);

export function ServicesView() {
  const services = useQuery(query("list_services", {}));
  const rows = listWithDrafts(services.data ?? [], ({ name }) => name, useStore(SERVICES.drafts));
  const empty = (
    <Placard icon={Globe} title="No services yet">
      <p>
        Any HTTP service with an OpenAPI or Swagger description can be a pack, with a tool for each operation.
        It needs no MCP server.
      </p>
      <div className="buttons">
        <ActionButton action="service.new" variant="primary" />
        <ActionButton action="service.import" />
      </div>
    </Placard>
  );
  return (
    <>
      <ListView title="Services" query={services} empty={empty}>
        {() => rows.length > 0 && <ServiceBrowser rows={rows} />}
      </ListView>
      {useStore(isImportingCatalog) && <CatalogDialog onClose={() => isImportingCatalog.set(false)} />}
    </>
  );
}

function ServiceBrowser({ rows }: { rows: Row[] }) {
  const shown = filterItems(
    rows,
    useStore(serviceList.filter),
    ({ name, saved }) => `${name} ${saved?.call_as ?? ""} ${saved?.title ?? ""}`,
  );
  const { current, at, list } = useSelection(shown, serviceList.selection, ({ key }) => key);
  const inEdit = useStore(serviceInEdit);
  const switches = useSwitch("set_pack_enabled");

  return (
    <Browser
      title="Services"
      caption={formatNumber(rows.length)}
      actions={
        <>
          <ActionButton action="service.import" variant="icon" />
          <ActionButton action="service.new" variant="icon" />
        </>
      }
      share={share}
      filter={serviceList.filter}
      filterLabel="Filter services"
      list={{
        ...list,
        rowHeight: TALL_ROW,
        keys: { " ": () => current?.saved && switches.flip(current.saved) },
        renderRow: (index) => <ServiceRow row={at(index)} switches={switches} />,
      }}
    >
      {current?.saved && !current.draft && inEdit !== current.key ? (
        <ServiceDetail key={current.key} service={current.saved} switches={switches} />
      ) : (
        current && <ServiceEditor key={current.key} row={current} />
      )}
    </Browser>
  );
}
