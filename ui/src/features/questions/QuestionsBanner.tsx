import { MessageCircleQuestionMark } from "lucide-react";
import { ActionButton } from "../../components/ActionButton";
import { useQuestions } from "./useQuestions";

/** Leads from any view to the questions in Activity. It never takes the focus. */
export function QuestionsBanner() {
  const [first, ...others] = useQuestions();
  if (!first) return null;
  return (
    <section className="banner banner-line" role="alert" aria-label="Questions from servers">
      <MessageCircleQuestionMark data-tone="warning" />
      <p className="truncate">
        <strong>The server {first.server} asks:</strong> {first.message}
      </p>
      {others.length > 0 && <span className="badge">{others.length} more</span>}
      <ActionButton action="view.activity" label="Answer" />
    </section>
  );
}
