import { useMutation } from "@tanstack/react-query";
import { PowerOff, RotateCw } from "lucide-react";
import { call } from "../../api/client";
import type { ServerView } from "../../api/generated";
import { Button } from "../../components/Button";
import { Notice } from "../../components/Notice";
import { Loading, Placard } from "../../components/Placard";
import { ServerFacts } from "./ServerFacts";
import { ServerTools } from "./ServerTools";
import { StateLabel } from "./StateLabel";
import { Stderr } from "./Stderr";

export function ServerDetail({ server }: { server: ServerView }) {
  const { name, state } = server;
  const restart = useMutation({ mutationFn: () => call("restart_server", { name }) });

  return (
    <section className="pane" aria-label="Server details">
      <header className="bar">
        <h2 className="truncate">{name}</h2>
        <StateLabel state={state} />
        <span className="push" />
        <Button
          label="Restart"
          icon={RotateCw}
          disabled={state === "disabled" || restart.isPending}
          onClick={() => restart.mutate()}
        />
      </header>
      <div className="server-summary">
        {server.description && <p>{server.description}</p>}
        <ServerFacts server={server} />
        {server.error && <Notice message={server.error} />}
        {restart.error && !server.error && (
          <Notice message={restart.error.message} hint={restart.error.hint} />
        )}
      </div>
      {state === "connected" && <ServerTools pack={name} />}
      {state === "starting" && <Loading label="Waiting for the server to answer…" />}
      {state === "failed" && <Stderr text={server.stderr} />}
      {state === "disabled" && (
        <Placard icon={PowerOff} title="This server is off">
          <p>Switch it on in the list to start it and see its tools.</p>
        </Placard>
      )}
    </section>
  );
}
