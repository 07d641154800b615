// Searching the whole conversation. The daemon says which entries match, and the page goes from row to row in them.

import { ask, showError, showMessage } from "../../../../dashboard/requests.ts";
import { type Dashboard, type Step, toggled } from "../../../../dashboard/state.ts";
import { holdsTerm } from "../../../../model/term.ts";
import { edit } from "../../../../terminal/field.ts";
import type { Input } from "../../../../terminal/input.ts";
import type { Line } from "../../../../terminal/spans.ts";
import { compareSpots, type Match } from "../../model/pages.ts";
import { isTool } from "./items.ts";
import { jump, pin, whichOf } from "./move.ts";
import { type At, Sheet } from "./sheet.ts";
import { type Search, viewOf, withView } from "./view.ts";

type Direction = 1 | -1;

export const textOf = (line: Line): string => line.map(({ text }) => text).join("");

const rowsWith = (sheet: Sheet, item: number, term: string): number[] =>
  sheet.rows(item).flatMap(({ line }, row) => (holdsTerm(textOf(line), term) ? row : []));

function centred(state: Dashboard, sheet: Sheet, to: At): Dashboard {
  const isShown = sheet.onShow(to, sheet.top) === to;
  return pin(state, sheet, isShown ? sheet.top : sheet.step(to, -(sheet.area.height >> 1)), to);
}

function showMatch(state: Dashboard, search: Search, at: number, direction: Direction, mayRead = true): Step {
  const match = search.matches?.[at];
  if (!match) return [state];
  const current = withView(state, { search: { ...search, at } });
  const held = new Sheet(current);
  const index = held.items.findIndex((one) => compareSpots(one, match) === 0);
  const item = held.items[index];
  if (!item && !mayRead) return showMessage(current, "That match is no longer in the conversation.", "warning");
  if (!item) {
    const part = { after: match.position - 1, before: match.before ?? undefined };
    return jump(current, part, (later) => showMatch(later, search, at, direction, false));
  }
  const isFolded = isTool(item) && (match.in_result || rowsWith(held, index, search.term).length === 0);
  const opened = isFolded ? withView(current, { open: toggled(held.view.open, item.key, true) }) : current;
  const sheet = new Sheet(opened);
  const row = rowsWith(sheet, index, search.term).at(direction > 0 ? 0 : -1);
  return [centred(opened, sheet, row === undefined ? sheet.startOf(index) : [index, row])];
}

/** To the next row of the same item that holds the term, or else to the next entry that does, round the ends. */
export function nextMatch(state: Dashboard, direction: Direction): Step {
  const sheet = new Sheet(state);
  const { search } = sheet.view;
  if (!search?.matches?.length) return [state];
  const { matches, term } = search;
  const [index, row] = sheet.cursor;
  const item = sheet.items[index];
  const isHere = item && compareSpots(item, matches[search.at] as Match) === 0;
  const rows = isHere ? rowsWith(sheet, index, term) : [];
  const next = direction > 0 ? rows.find((one) => one > row) : rows.findLast((one) => one < row);
  if (next !== undefined) return [centred(state, sheet, [index, next])];
  return showMatch(state, search, (search.at + direction + matches.length) % matches.length, direction);
}

function begin(state: Dashboard, term: string): Step {
  if (term === "") return [withView(state, { typing: null, search: null })];
  const search: Search = { term, matches: null, total: 0, at: 0 };
  const isAwaited = (later: Dashboard): boolean => viewOf(later).search === search;
  const arrived = (later: Dashboard, found: { matches: Match[]; total: number }): Step => {
    if (!isAwaited(later)) return [later];
    const sheet = new Sheet(later);
    const here = sheet.view.pinned && sheet.items[sheet.cursor[0]];
    const above = here ? found.matches.findLastIndex((match) => compareSpots(match, here) <= 0) : -1;
    const known = { ...search, ...found };
    return showMatch(withView(later, { search: known }), known, above < 0 ? found.matches.length - 1 : above, -1);
  };
  return [
    withView(state, { typing: null, search }),
    ask("radar.conversation.find", { ...whichOf(state), text: term }, arrived, (later, error) =>
      isAwaited(later) ? showError(withView(later, { search: null }), error) : [later],
    ),
  ];
}

/** Null unless a term is being typed. */
export function onTyping(state: Dashboard, input: Input): Step | null {
  const { typing } = viewOf(state);
  if (!typing || input.type === "mouse") return null;
  const name = input.type === "key" && input.name;
  if (name === "enter" || name === "ctrl-j") return begin(state, typing.text);
  return [withView(state, { typing: name === "escape" ? null : edit(typing, input) })];
}
