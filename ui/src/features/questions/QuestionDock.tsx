import { type ReactNode, useState } from "react";
import { Select } from "../../components/Select";
import { Split, splitShare } from "../../components/Split";
import { QuestionPane } from "./QuestionPane";
import { useQuestions } from "./useQuestions";
import "./questions.css";

const share = splitShare("questions", 36);

/** Shows the waiting questions under a view, one at a time. */
export function QuestionDock({ children }: { children: ReactNode }) {
  const questions = useQuestions();
  const [chosen, setChosen] = useState("");
  const question = questions.find(({ id }) => String(id) === chosen) ?? questions[0];
  return (
    <Split label="Resize the question" direction="column" share={share}>
      {children}
      {question && (
        <QuestionPane key={question.id} question={question}>
          {questions.length > 1 && (
            <Select
              aria-label="Waiting questions"
              choices={questions.map(({ id, server }, index) => [
                String(id),
                `${index + 1} of ${questions.length}: ${server}`,
              ])}
              value={String(question.id)}
              onChange={setChosen}
            />
          )}
        </QuestionPane>
      )}
    </Split>
  );
}
