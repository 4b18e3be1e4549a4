import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";

/** Browsers cut an element off at 33 million device pixels, which zoom and dense screens bring nearer. */
const MAX_HEIGHT = 6_000_000;
const OVERSCAN = 8;

/**
 * Which of any number of equal rows are in sight. Put `scroller` on the scrolling element, `spacerStyle` on
 * its child, and `rowsStyle` on the element in that which holds the rows.
 *
 * Past `MAX_HEIGHT` the scrollbar is a scale model: `offset` is the true distance from the first row, the
 * wheel moves it pixel for pixel, and dragging the thumb moves it in proportion.
 */
export function useRowWindow(count: number, rowHeight: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ offset: 0, scrollTop: 0 });
  const [{ offset, scrollTop, viewport }, setView] = useState({ ...place.current, viewport: 0 });
  const fullHeight = count * rowHeight;
  const isScaled = fullHeight > MAX_HEIGHT;

  function scaleOf({ clientHeight }: HTMLElement) {
    return isScaled ? (fullHeight - clientHeight) / (MAX_HEIGHT - clientHeight) : 1;
  }

  function settle(element: HTMLElement, offset: number) {
    place.current = { offset, scrollTop: element.scrollTop };
    setView({ ...place.current, viewport: element.clientHeight });
  }

  function scrollTo(target: number) {
    const element = scroller.current;
    if (!element) return;
    const bounded = Math.max(0, Math.min(target, fullHeight - element.clientHeight));
    element.scrollTop = (isScaled ? bounded : target) / scaleOf(element);
    settle(element, isScaled ? bounded : element.scrollTop);
  }

  const follow = useEffectEvent((element: HTMLElement) => {
    const moved = element.scrollTop !== place.current.scrollTop || !isScaled;
    settle(element, moved ? element.scrollTop * scaleOf(element) : place.current.offset);
  });

  const scrollBy = useEffectEvent((pixels: number) => scrollTo(place.current.offset + pixels));

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const listening = new AbortController();
    const { signal } = listening;
    // Drawn before the next frame, which would otherwise be blank.
    element.addEventListener("scroll", () => flushSync(() => follow(element)), { signal });
    function onWheel(event: WheelEvent) {
      if (event.ctrlKey || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
      event.preventDefault();
      flushSync(() => scrollBy(event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : rowHeight)));
    }
    if (isScaled) element.addEventListener("wheel", onWheel, { signal, passive: false });
    const observer = new ResizeObserver(() => follow(element));
    observer.observe(element);
    follow(element);
    return () => {
      listening.abort();
      observer.disconnect();
    };
  }, [isScaled, rowHeight]);

  const perPage = Math.ceil(viewport / rowHeight);
  // The list may have shrunk since the last scroll event.
  const top = Math.max(0, Math.min(Math.floor(offset / rowHeight), count - perPage));
  const first = Math.max(0, top - OVERSCAN);
  const end = Math.min(count, top + perPage + 1 + OVERSCAN);

  return {
    scroller,
    top,
    perPage,
    indexes: Array.from({ length: end - first }, (_, index) => first + index),
    spacerStyle: {
      height: Math.min(fullHeight, MAX_HEIGHT),
      display: "flow-root",
      overflowY: "clip",
    } as const,
    rowsStyle: { position: "relative", top: Math.round(scrollTop - offset + first * rowHeight) } as const,
    scrollByRows: (rows: number) => scrollTo(place.current.offset + rows * rowHeight),
    /** Scrolls as little as will show the row, or puts it in the middle. */
    reveal(index: number, where: "nearest" | "middle" = "nearest") {
      const start = index * rowHeight;
      const slack = (scroller.current?.clientHeight ?? 0) - rowHeight;
      if (where === "middle") scrollTo(start - slack / 2);
      else scrollTo(Math.min(start, Math.max(place.current.offset, start - slack)));
    },
  };
}

/** How many rows a key moves by, if it is one that moves. */
export function stepOf(key: string, perPage: number, count: number): number | undefined {
  const page = Math.max(1, perPage - 2);
  return { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count }[key];
}
