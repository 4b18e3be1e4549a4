import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ViewBar } from "./Browser";
import { Loaded } from "./Placard";

interface Props<T> {
  title: string;
  tabs?: ReactNode;
  query: UseQueryResult<T>;
  /** Shown when `children` gives nothing. */
  empty: ReactNode;
  children(data: T): ReactNode;
}

/** A view's content, or its title above a loading, error or empty state. */
export function ListView<T>({ title, tabs, query, empty, children }: Props<T>) {
  const content = query.data !== undefined && !query.error && children(query.data);
  return (
    content || (
      <>
        <ViewBar title={title} tabs={tabs} />
        <div className="pane scroll">
          <Loaded query={query} what={`the ${title.toLowerCase()}`}>
            {() => empty}
          </Loaded>
        </div>
      </>
    )
  );
}
