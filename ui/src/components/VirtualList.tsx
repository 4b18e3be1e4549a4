import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";

interface Props<T> {
  label: string;
  className: string;
  items: T[];
  /** A first guess: rows are measured once they are drawn. */
  rowHeight: number;
  children(item: T, index: number): ReactNode;
}

/** A scrolling list of rows that differ in height. It draws only those in sight. */
export function VirtualList<T>({ label, className, items, rowHeight, children }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
    <div className={className} ref={scroller} tabIndex={0}>
      <ul aria-label={label} style={{ position: "relative", height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <li
            key={key}
            ref={virtualizer.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ position: "absolute", top: start, width: "100%" }}
          >
            {children(items[index] as T, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
