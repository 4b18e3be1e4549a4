import { ExternalLink } from "lucide-react";
import { openLink } from "../app/openLink";
import { attempt } from "../app/toasts";
import { Button } from "./Button";
import { CopyButton } from "./CopyButton";

/** A page that a server wants the user to visit. All of its address shows, and only a click opens it. */
export function Address({ url }: { url: string }) {
  return (
    <div className="stack">
      <pre className="code-block address">{url}</pre>
      <div className="buttons">
        <Button label="Open the page" icon={ExternalLink} onClick={() => attempt(() => openLink(url))} />
        <CopyButton label="Copy the address" text={url} />
        <span className="muted small">
          It is on <strong data-tone="text">{new URL(url).host}</strong>
        </span>
      </div>
    </div>
  );
}
