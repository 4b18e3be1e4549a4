import { CopyButton } from "../../components/CopyButton";

export function Stderr({ text }: { text: string }) {
  return (
    <section className="pane server-section" aria-label="Standard error">
      <header className="bar">
        <h3>Standard error</h3>
        <span className="push" />
        {text && <CopyButton label="Copy standard error" text={text} />}
      </header>
      <div className="scroll stderr">
        {text ? (
          <pre>{text}</pre>
        ) : (
          <p className="muted">The server wrote nothing. Check its entry in the config.</p>
        )}
      </div>
    </section>
  );
}
