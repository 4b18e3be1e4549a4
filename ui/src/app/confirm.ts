import { configStore } from "../lib/store";

export interface Question {
  title: string;
  consequence: string;
  verb: string;
  onConfirm(): unknown;
}

export const question = configStore<Question | null>(null);

/** Asks before something that cannot be undone. */
export const confirmFirst: (asked: Question) => void = question.set;
