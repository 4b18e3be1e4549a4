import { useMutation, useQuery } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import type { CallDesktop } from "../../api/client";
import type { KnownConfig } from "../../api/generated";
import { toastError } from "../../app/toasts";
import { Button } from "../../components/Button";
import { Loaded } from "../../components/Placard";
import { Section } from "../../components/Section";
import { Setting } from "./Setting";

/** The configs that the window can show. */
export function Configs({ desktop }: { desktop: CallDesktop }) {
  // No event tells of other engines, so each visit asks again.
  const configs = useQuery({
    queryKey: ["list_configs"],
    queryFn: () => desktop("list_configs", {}),
    staleTime: 0,
  });
  const switching = useMutation({
    mutationFn: async (path?: string) =>
      path ? desktop("switch_config", { path }) : desktop("choose_config", {}),
    onError: toastError,
  });
  const open = (
    <Button
      label="Open another…"
      icon={FolderOpen}
      variant="quiet"
      disabled={switching.isPending}
      onClick={() => switching.mutate(undefined)}
    />
  );
  return (
    <Section title="Configs" actions={open}>
      <div className="card">
        <Loaded query={configs} what="the configs">
          {(known) =>
            known.map((config) => (
              <Setting key={config.path} title={<code>{config.path}</code>} text={describe(config)}>
                {config.is_current ? (
                  <span className="state" data-tone="success">
                    In this window
                  </span>
                ) : (
                  <Button
                    label="Switch"
                    disabled={switching.isPending}
                    onClick={() => switching.mutate(config.path)}
                  />
                )}
              </Setting>
            ))
          }
        </Loaded>
      </div>
    </Section>
  );
}

function describe({ is_default, clients }: KnownConfig): string {
  const engine = clients === null ? "Not running" : `Running, with ${clients.join(", ") || "no agents"}`;
  return is_default ? `The default · ${engine}` : engine;
}
