// Moving through lines, hunks, files and matches.
import { answerTo, failureOf, showMessage } from "../../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../../dashboard/state.ts";
import { holdsTerm } from "../../../../model/term.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { Sheet } from "./sheet.ts";
import { type Direction, entriesOf, type Item, indexOfFile, isLoading, openFile, viewOf, withView } from "./view.ts";
import { searchWant } from "./wants.ts";

const END = Number.POSITIVE_INFINITY;

export function turnFile(state: Dashboard, direction: Direction, cursor = 0): Dashboard {
  const view = viewOf(state);
  return openFile(state, entriesOf(view)[indexOfFile(view) + direction], cursor);
}

const moveTo = (state: Dashboard, sheet: Sheet, cursor: number, wanted = sheet.top()): Dashboard =>
  withView(state, { cursor, top: sheet.top(wanted, cursor) });

/** Past a file's end lies the next file. */
export function stepLine(state: Dashboard, direction: Direction): Dashboard {
  const sheet = new Sheet(state);
  const { cursor, items, view } = sheet;
  if (sheet.isCutOff(direction)) return moveTo(state, sheet, cursor, sheet.step(sheet.top(), direction));
  if (isLoading(view)) return withView(state, { cursor: Math.max(0, view.cursor + direction) });
  if (items[cursor + direction]) return moveTo(state, sheet, cursor + direction);
  return turnFile(state, direction, direction > 0 ? 0 : END);
}

/** Moves the page and the cursor together, within the file. */
export function scroll(state: Dashboard, rows: number): Dashboard {
  const sheet = new Sheet(state);
  const { cursor, items } = sheet;
  if (items.length < 2 || (cursor === 0 && rows < 0)) return state;
  const top = sheet.top();
  const from = top.item === cursor ? top : { item: Math.max(1, cursor), part: 0 };
  return moveTo(state, sheet, sheet.step(from, rows).item, sheet.step(top, rows));
}

export function stepPage(state: Dashboard, direction: Direction): Dashboard {
  const sheet = new Sheet(state);
  const isAtEnd = direction > 0 ? sheet.cursor >= sheet.items.length - 1 : sheet.cursor <= 1;
  if (isAtEnd && !sheet.isCutOff(direction)) return turnFile(state, direction, direction > 0 ? 0 : END);
  return scroll(state, direction * Math.max(1, sheet.body.height - 1));
}

/** To that end of the file, and from there to that end of the list. */
export function toEnd(state: Dashboard, direction: Direction): Dashboard {
  const sheet = new Sheet(state);
  const end = direction > 0 ? Math.max(0, sheet.items.length - 1) : 0;
  if (sheet.cursor !== end || sheet.isCutOff(direction)) return moveTo(state, sheet, end, sheet.endOf(end));
  return openFile(state, entriesOf(sheet.view).at(direction > 0 ? -1 : 0), direction > 0 ? END : 0);
}

function nextItem({ items }: Sheet, from: number, direction: Direction, isIt: (item: Item) => boolean): number | null {
  for (let at = from; items[at]; at += direction) if (isIt(items[at] as Item)) return at;
  return null;
}

export function stepHunk(state: Dashboard, direction: Direction): Dashboard {
  const sheet = new Sheet(state);
  const item = nextItem(sheet, sheet.cursor + direction, direction, ({ type }) => type === "hunk");
  if (item === null) return turnFile(state, direction, direction > 0 ? 1 : END);
  return moveTo(state, sheet, item, { item, part: 0 });
}

/** Carries a move to the next match as far as what has arrived allows. Null while there is nothing to do. */
export function seekMatch(state: Dashboard, agent: Agent): Step | null {
  const view = viewOf(state);
  if (!view.seek || isLoading(view)) return null;
  const { direction, arrived } = view.seek;
  const [sheet, done] = [new Sheet(state), withView(state, { seek: null })];
  const holds = ({ line, text }: Item): boolean => line !== null && holdsTerm(text.slice(1), view.term);
  const item = nextItem(sheet, sheet.cursor + (arrived ? 0 : direction), direction, holds);
  if (item !== null) return [moveTo(done, sheet, item, sheet.step({ item, part: 0 }, -(sheet.body.height >> 1)))];

  const failure = failureOf(state, searchWant(view, agent));
  if (failure) return showMessage(done, failure, "error");
  const found = answerTo(state, searchWant(view, agent));
  if (!found) return null;
  const paths = new Set(found.matches.map(({ path }) => path));
  const [entries, at] = [entriesOf(view), indexOfFile(view)];
  const ahead = direction > 0 ? at + 1 : at;
  const round = [...entries.slice(ahead), ...entries.slice(0, ahead)].filter(({ path }) => paths.has(path));
  const entry = round.at(direction > 0 ? 0 : -1);
  if (!entry || arrived) return showMessage(done, `No "${view.term}" in what can be shown of the diff.`, "warning");
  const there = withView(openFile(state, entry, direction > 0 ? 0 : END), { seek: { direction, arrived: true } });
  return seekMatch(there, agent) ?? [there];
}
