import { type MouseEvent, type UIEvent, useLayoutEffect, useRef } from "react";

const NEAR_PIXELS = 24;

/** Keeps the end of a scroller's one child in sight, until the user scrolls up or unfolds something. */
export function useStickToEnd(isGrowing: boolean) {
  const ref = useRef<HTMLDivElement>(null);
  const sticks = useRef(true);
  const lastTop = useRef(0);

  useLayoutEffect(() => {
    const scroller = ref.current;
    if (!scroller?.firstElementChild) return;
    if (isGrowing) sticks.current = true;
    const observer = new ResizeObserver(() => {
      if (sticks.current) scroller.scrollTop = scroller.scrollHeight;
    });
    observer.observe(scroller);
    observer.observe(scroller.firstElementChild);
    return () => observer.disconnect();
  }, [isGrowing]);

  return {
    ref,
    onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: UIEvent) {
      // More text may have come since our own scroll, so only a move upwards lets go.
      if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) sticks.current = true;
      else if (scrollTop < lastTop.current) sticks.current = false;
      lastTop.current = scrollTop;
    },
    onClickCapture({ target }: MouseEvent) {
      if (target instanceof Element && target.closest("[aria-expanded=false]")) sticks.current = false;
    },
  };
}
