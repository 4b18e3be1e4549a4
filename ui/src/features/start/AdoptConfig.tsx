import { useMutation } from "@tanstack/react-query";
import { callDesktop } from "../../api/client";
import { toastError } from "../../app/toasts";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { INSTALLED_CLIENTS, useImportPreview } from "../import/state";
import { Setting } from "../settings/Setting";

/** Offers each OneTool config that was found in place of this one. A browser cannot switch, so it is told how. */
export function AdoptConfig() {
  const paths = useImportPreview(INSTALLED_CLIENTS).data?.onetool_configs ?? [];
  const switching = useMutation({
    mutationFn: async (path: string) => callDesktop?.("switch_config", { path }),
    onError: toastError,
  });
  if (paths.length === 0) return null;
  return (
    <section className="card adopt" aria-label="OneTool configs">
      {paths.map((path) => {
        const command = `pegboard --config "${path}" ui`;
        const text = (
          <>
            Pegboard can run it as it is, with its servers, snippets and aliases.{" "}
            {!callDesktop && "To do so, start it with:"}
            <p>
              <code>{callDesktop ? path : command}</code>
            </p>
          </>
        );
        return (
          <Setting key={path} title="You have a OneTool config" text={text}>
            {callDesktop ? (
              <Button
                label="Use this config"
                disabled={switching.isPending}
                onClick={() => switching.mutate(path)}
              />
            ) : (
              <CopyButton label="Copy the command" text={command} />
            )}
          </Setting>
        );
      })}
    </section>
  );
}
