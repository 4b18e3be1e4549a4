/** For a control that goes away when clicked, so that the rest of a double click misses what takes its place. */
export function dropRepeatedClicks(): void {
  window.addEventListener("click", dropIfRepeated, true);
}

function dropIfRepeated(event: MouseEvent) {
  if (event.detail < 2) return window.removeEventListener("click", dropIfRepeated, true);
  event.preventDefault();
  event.stopPropagation();
}
