import { useQuestions } from "./useQuestions";

export function QuestionsBadge() {
  const { length } = useQuestions();
  return length > 0 && <span data-tone="warning">{length} waiting</span>;
}
