import { useMutation } from "@tanstack/react-query";
import { MessageCircleQuestionMark } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../../api/client";
import type { AnswerAction, Question } from "../../api/generated";
import { refresh } from "../../api/queries";
import { toastError } from "../../app/toasts";
import { Address } from "../../components/Address";
import { Button } from "../../components/Button";
import { Form } from "../../components/Form";
import { ScrollPage } from "../../components/ScrollPage";
import { AnswerField } from "./AnswerField";
import { contentOf, type Entries, entryOf, fieldsOf, problemOf } from "./fields";

/** Half-written answers, which outlive the view. Another engine would use the same ids, so all of a question is its key. */
const drafts = new Map<string, Entries>();

export function QuestionPane({ question, children }: { question: Question; children: ReactNode }) {
  const { id, server, client, message, schema, url } = question;
  const key = JSON.stringify(question);
  const fields = fieldsOf(schema);
  const pane = useRef<HTMLElement>(null);
  const [entries, setEntries] = useState<Entries>(drafts.get(key) ?? new Map());
  const [showsProblems, setShowsProblems] = useState(false);
  const answer = useMutation({
    mutationFn: (action: AnswerAction) =>
      call("answer_question", {
        id,
        action,
        content: action === "accept" && schema ? contentOf(fields, entries) : null,
      }),
    onSuccess: () => drafts.delete(key),
    onError: toastError,
    onSettled: () => refresh("list_questions"),
  });

  function enter(next: Entries) {
    drafts.set(key, next);
    setEntries(next);
  }

  function accept() {
    if (!fields.some((field) => problemOf(field, entries))) return answer.mutate("accept");
    flushSync(() => setShowsProblems(true));
    pane.current?.querySelector<HTMLElement>(".field:has([data-tone=danger]) :is(input, select)")?.focus();
  }

  const refusal = (label: string, action: AnswerAction, title: string) => (
    <Button label={label} title={title} disabled={answer.isPending} onClick={() => answer.mutate(action)} />
  );
  return (
    <section className="pane question" aria-label="Question" ref={pane}>
      <header className="bar">
        <MessageCircleQuestionMark data-tone="warning" />
        <h2 className="truncate">The server {server} asks</h2>
        {client && <span className="caption truncate">during a run from {client}</span>}
        <div className="bar-actions">{children}</div>
      </header>
      <Form className="pane" onSubmit={accept}>
        <ScrollPage>
          <div className="form">
            <p className="prose">{message}</p>
            {url && <Address url={url} />}
            {fields.map((field) => (
              <AnswerField
                key={field.name}
                field={field}
                entry={entryOf(field, entries)}
                problem={showsProblems ? problemOf(field, entries) : null}
                onChange={(entry) => enter(new Map(entries).set(field.name, entry))}
              />
            ))}
          </div>
        </ScrollPage>
        <footer className="bar">
          <Button label="Accept" type="submit" variant="primary" disabled={answer.isPending} />
          {refusal("Decline", "decline", "Tell the server no")}
          {refusal("Cancel", "cancel", "Close the question without a choice")}
          <span className="caption truncate">
            {url ? "Accept once you have done what the page asks." : `Your answer goes to ${server}.`}
          </span>
        </footer>
      </Form>
    </section>
  );
}
