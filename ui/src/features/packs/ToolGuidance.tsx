import type { ReactNode } from "react";
import type { Guidance } from "../../api/generated";

/** What a skill manifest tells agents of a tool. */
export function ToolGuidance({ guidance: { whenToUse, avoidWhen, examples } }: { guidance: Guidance }) {
  if (whenToUse.length + avoidWhen.length + examples.length === 0) return null;
  const shownExamples = examples.map(({ goal, command }, index) => (
    <span key={index}>
      {goal}
      <code>{command}</code>
    </span>
  ));
  return (
    <section className="card guidance" aria-label="Guidance">
      <dl className="facts">
        <Points term="Use when" points={whenToUse} />
        <Points term="Avoid when" points={avoidWhen} />
        <Points term="Examples" points={shownExamples} />
      </dl>
    </section>
  );
}

function Points({ term, points }: { term: string; points: ReactNode[] }) {
  if (points.length === 0) return null;
  return (
    <>
      <dt>{term}</dt>
      <dd>
        <ul>
          {points.map((point, index) => (
            <li key={index}>{point}</li>
          ))}
        </ul>
      </dd>
    </>
  );
}
