// Searching a program that keeps its own history: turn its pages until one shows the term.
import { holdsTerm } from "../../model/term.ts";
import type { Peek, Target } from "../../protocol/screens.ts";
import type { Size } from "../../terminal/frame.ts";
import { sanitise } from "../../terminal/text.ts";
import { ask, showMessage } from "../requests.ts";
import type { Dashboard, Step } from "../state.ts";

export interface Seeking {
  target: Target;
  term: string;
  direction: "up" | "down";
  /** What the pane is about to be fitted to. */
  size: Size;
  /** False once the user has gone on to something else. No page is turned after that. */
  wanted(state: Dashboard): boolean;
  finish(state: Dashboard): Dashboard;
}

const MAX_PAGES = 100;
/** How long a program gets to draw a page, at each look. One that has not by the last is at its end. */
const LOOKS_MS = [80, 200, 500];
const REDRAW_MS = 200;

const rowsOf = ({ text }: Peek): string[] => text.split("\n").map((row) => sanitise(row).trimEnd());

/** With `fromHere`, the page on show counts. */
export function seek(start: Dashboard, seeking: Seeking, fromHere: boolean): Step {
  const { target, term, direction, size, wanted, finish } = seeking;
  const holds = (row: string): boolean => holdsTerm(row, term);
  const giveUp = (state: Dashboard, why: string): Step => showMessage(finish(state), why, "warning");
  const onward =
    <T>(next: (state: Dashboard, value: T) => Step) =>
    (state: Dashboard, value: T): Step =>
      wanted(state) ? next(state, value) : [state];
  const failed = onward<{ message: string }>((state, { message }) => giveUp(state, message));
  const read = (state: Dashboard, next: (later: Dashboard, rows: string[]) => Step): Step => {
    const arrived = onward<{ peek: Peek }>((later, { peek }) => next(later, rowsOf(peek)));
    return [state, ask("radar.screen.peek", target, arrived, failed)];
  };

  function turn(state: Dashboard, before: string[], pages: number): Step {
    if (pages === MAX_PAGES) return giveUp(state, `"${term}" is not in the next ${MAX_PAGES} pages.`);
    const turned = onward((later) => look(later, before, pages, 0));
    return [state, ask("radar.screen.page", { ...target, direction }, turned, failed)];
  }

  function look(state: Dashboard, before: string[], pages: number, tries: number): Step {
    const afterMs = LOOKS_MS[tries];
    const doubt = pages === 0 && fromHere ? ", or it ignores the page keys" : "";
    if (afterMs === undefined)
      return giveUp(state, `No "${term}" further ${direction === "up" ? "back" : "on"}${doubt}.`);
    const compare = (later: Dashboard, rows: string[]): Step => {
      // A header or an input box stays where it is on every page.
      const fresh = rows.filter((row, index) => row !== before[index]);
      if (fresh.some(holds)) return [finish(later)];
      // One row is a spinner or a clock.
      return fresh.length > 1 ? turn(later, rows, pages + 1) : look(later, before, pages, tries + 1);
    };
    return [state, { type: "later", afterMs, onDone: onward((later) => read(later, compare)) }];
  }

  const begin = (state: Dashboard): Step =>
    read(state, (later, rows) => (fromHere && rows.some(holds) ? [finish(later)] : turn(later, rows, 0)));
  if (!fromHere) return begin(start);
  // Resized afterwards, the program would move the match off its page.
  const fitted = onward((state) => [state, { type: "later", afterMs: REDRAW_MS, onDone: onward(begin) }]);
  return [start, ask("radar.screen.fit", { ...target, columns: size.width, rows: size.height }, fitted, fitted)];
}
