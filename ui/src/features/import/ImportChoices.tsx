import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import type { ImportCandidate } from "../../api/generated";
import { query } from "../../api/queries";
import { Checkbox } from "../../components/Checkbox";
import { Field } from "../../components/Field";
import { Input } from "../../components/Input";
import { Prose } from "../../components/Prose";
import { formatCount } from "../../lib/format";
import { StateLabel } from "../servers/StateLabel";
import type { Import } from "./useImport";
import "./import.css";

/** The servers that were found, with what each would run, and what becomes of their secrets. */
export function ImportChoices({ plan }: { plan: Import }) {
  const { candidates, tokens, needs } = plan;
  return (
    <>
      <ul className="card" aria-label="Servers found">
        {candidates.map((candidate) => (
          <Candidate key={candidate.name} candidate={candidate} plan={plan} />
        ))}
      </ul>
      {tokens.length > 0 && (
        <Checkbox checked={plan.movesSecrets} onChange={plan.setMovesSecrets}>
          Move {formatCount(tokens.length, "token")} into the secret store
          <span className="muted">
            {plan.movesSecrets
              ? `, as ${tokens.join(", ")}`
              : ". Otherwise the config holds each in plain text."}
          </span>
        </Checkbox>
      )}
      {needs.map((name) => (
        <div key={name} className="needed-secret">
          <Field
            label={<code>{name}</code>}
            hint="Its client asks you for this. You can also set it later, in Settings."
          >
            {(control) => (
              <Input
                {...control}
                type="password"
                value={plan.values.get(name) ?? ""}
                onChange={(value) => plan.setValue(name, value)}
              />
            )}
          </Field>
        </div>
      ))}
    </>
  );
}

function Candidate({ candidate, plan }: { candidate: ImportCandidate; plan: Import }) {
  const { name, target, sources, enabled, projects, notes, present } = candidate;
  const server = useQuery(query("list_servers", {})).data?.find((server) => server.name === name);
  const remarks = [
    ...(enabled ? [] : ["It is switched off, and stays so."]),
    ...(projects.length > 0 ? [`Only for ${projects.join(", ")}`] : []),
    ...notes,
  ];
  return (
    <li className="candidate">
      <header>
        {present ? (
          <span className="checkbox">
            <Check data-tone="success" role="img" aria-label="In the config" />
            {name}
          </span>
        ) : (
          <Checkbox checked={plan.chosen.includes(candidate)} onChange={(isOn) => plan.choose(name, isOn)}>
            {name}
          </Checkbox>
        )}
        <span className="caption truncate">from {sources.join(", ")}</span>
        {present && server && <StateLabel state={server.state} />}
      </header>
      <code className="muted">{target}</code>
      {!present &&
        remarks.map((remark) => (
          <p key={remark} className="caption">
            <Prose text={remark} />
          </p>
        ))}
    </li>
  );
}
