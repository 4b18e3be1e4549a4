import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, memo, type ReactNode, useDeferredValue, useMemo } from "react";
import { openLink } from "../app/openLink";
import { attempt } from "../app/toasts";
import { CopyButton } from "./CopyButton";
import "./markdown.css";

/** Past these, text shows as it was written: the lexer is not linear, and each level takes stack. */
const MOST_CHARACTERS = 200_000;
const MOST_DEPTH = 24;

/** Untrusted Markdown. HTML stays text, no image is fetched, and only a click opens a web address. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  // While text streams in, typing and scrolling go first.
  const source = useDeferredValue(text);
  const tokens = useMemo(() => lex(source), [source]);
  if (!tokens) return <p className="markdown prose">{source}</p>;
  const definitions = JSON.stringify(tokens.links);
  return (
    <div className="markdown">
      {tokens.map((token, index) => (
        <Block key={index} token={token} definitions={definitions} />
      ))}
    </div>
  );
});

function lex(text: string) {
  try {
    return text.length > MOST_CHARACTERS ? null : new Lexer({ gfm: true, breaks: true }).lex(text);
  } catch {
    return null;
  }
}

/** Drawn again only when its own text changes, or a link's definition does. */
const Block = memo(
  ({ token }: { token: Token; definitions: string }) => draw(token as MarkedToken, 0),
  (old, next) => old.token.raw === next.token.raw && old.definitions === next.definitions,
);

function draw(token: MarkedToken, depth: number): ReactNode {
  if (depth > MOST_DEPTH) return token.raw;
  const all = (tokens: Token[]) =>
    tokens.map((inner, index) => <Fragment key={index}>{draw(inner as MarkedToken, depth + 1)}</Fragment>);
  const cells = (Cell: "th" | "td", row: Tokens.TableCell[]) =>
    row.map(({ tokens, align }, index) => (
      <Cell key={index} style={{ textAlign: align ?? "left" }}>
        {all(tokens)}
      </Cell>
    ));

  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading": {
      // The view and the pane have the first two levels.
      const Heading = token.depth <= 2 ? "h3" : "h4";
      return <Heading>{all(token.tokens)}</Heading>;
    }
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return <token.type>{all(token.tokens)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{all(token.items)}</ol>
      ) : (
        <ul>{all(token.items)}</ul>
      );
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label="Done" />;
    case "table":
      return (
        <table>
          <thead>
            <tr>{cells("th", token.header)}</tr>
          </thead>
          <tbody>
            {token.rows.map((row, index) => (
              <tr key={index}>{cells("td", row)}</tr>
            ))}
          </tbody>
        </table>
      );
    case "code":
      return (
        <div className="code-block">
          <pre>{token.text}</pre>
          <CopyButton label="Copy the code" text={token.text} />
        </div>
      );
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return <Link address={token.href}>{all(token.tokens.map(withoutLink))}</Link>;
    case "image":
      return <Link address={token.href}>{nameOf(token)}</Link>;
    case "html":
      return token.block ? <p className="prose">{token.raw.trimEnd()}</p> : token.raw;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? all(token.tokens) : withEntities(token.text);
  }
}

const nameOf = (image: Tokens.Image | Tokens.Generic) => (image.text ? `Image: ${image.text}` : "Image");

/** An image inside a link must not become a second link. */
function withoutLink(token: Token): Token {
  return token.type === "image" ? { type: "text", raw: token.raw, text: nameOf(token) } : token;
}

function withEntities(text: string): string {
  // The parser sees nothing but the one entity.
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, "text/html").body.textContent,
  );
}

function Link({ address, children }: { address: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(address)) return children;
  return (
    <button type="button" className="link" title={address} onClick={() => attempt(() => openLink(address))}>
      {children}
    </button>
  );
}
