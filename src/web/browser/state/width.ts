import { type ReadonlySignal, signal } from "@preact/signals";

function atLeast(pixels: number): ReadonlySignal<boolean> {
  const query = matchMedia(`(min-width: ${pixels}px)`);
  const matches = signal(query.matches);
  query.addEventListener("change", () => {
    matches.value = query.matches;
  });
  return matches;
}

/** There is a sidebar in place of the tab bar, as in style/frame.css. */
export const isWide = atLeast(860);
/** The fleet fits beside an agent. */
export const isVeryWide = atLeast(1200);
