import { useQuery } from "@tanstack/react-query";
import type { Question } from "../../api/generated";
import { query } from "../../api/queries";

/** The questions from servers that wait for an answer, oldest first. */
export function useQuestions(): Question[] {
  return useQuery(query("list_questions", {})).data ?? [];
}
