import { ActionButton } from "../../components/ActionButton";
import { Loaded } from "../../components/Placard";
import { Section } from "../../components/Section";
import { ClientList } from "./ClientList";
import { Sessions } from "./Sessions";
import { useClients } from "./useClients";

export function ClientSettings() {
  return (
    <Loaded query={useClients()} what="the clients">
      {(clients) => {
        const found = clients.filter(({ installed }) => installed);
        const others = clients.filter(({ installed }) => !installed);
        return (
          <>
            <Sessions />
            <Section
              title="On this computer"
              actions={<ActionButton action="server.import" variant="quiet" />}
            >
              {found.length > 0 ? (
                <ClientList clients={found} />
              ) : (
                <p className="card note">No client was found.</p>
              )}
            </Section>
            {others.length > 0 && (
              <Section title="Not found">
                <ClientList clients={others} />
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
