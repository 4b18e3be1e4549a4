import { openView } from "../../app/navigation";
import { createListState } from "../../lib/useSelection";

export const resultList = createListState();

export function showResult(handle: string): void {
  resultList.show(handle);
  openView("results");
}
