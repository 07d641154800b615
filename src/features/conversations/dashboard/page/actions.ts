// What the keys do in a conversation.
import { pick } from "../../../../dashboard/overlays/picker.ts";
import { ask, showMessage } from "../../../../dashboard/requests.ts";
import { type Dashboard, type Step, toggled } from "../../../../dashboard/state.ts";
import { field } from "../../../../terminal/field.ts";
import { copyCode, copyText } from "./copy.ts";
import { type Item, isTool } from "./items.ts";
import { cursorTo, follow, isStillShown, jump, moveCursor, pin, scroll, whichOf } from "./move.ts";
import { nextMatch } from "./search.ts";
import { type At, compareAts, Sheet } from "./sheet.ts";
import { NEW_VIEW, viewOf, withView } from "./view.ts";

/** As much of what opens as fits, with its call still on show. */
export function toggleAt(state: Dashboard, [index]: At): Dashboard {
  const before = new Sheet(state);
  const item = before.items[index];
  if (!item || !isTool(item)) return state;
  const held = pin(state, before, before.top, before.startOf(index));
  const next = withView(held, { open: toggled(before.view.open, item.key) });
  const sheet = new Sheet(next);
  const start = sheet.startOf(index);
  return cursorTo(next, sheet, start, sheet.rows(index).length - 1 - start[1]);
}

function enter(state: Dashboard, subagent: string): Step {
  const parent = viewOf(state);
  return [withView(state, { ...NEW_VIEW, subagent, parent: { ...parent, jump: null }, zoomed: parent.zoomed })];
}

/** A call names its subagent only once that has ended, so any other is chosen from a list. */
function openSubagent(state: Dashboard, sheet: Sheet): Step {
  const named = sheet.items[sheet.cursor[0]]?.result?.subagent;
  if (named) return enter(state, named);
  const listed = (later: Dashboard, { subagents }: { subagents: { id: string; title: string }[] }): Step => {
    if (!isStillShown(state, later) || later.overlays.length !== state.overlays.length) return [later];
    if (subagents.length === 0) return showMessage(later, "It has started no subagent.");
    const choices = subagents.map(({ id, title }) => ({ label: title, choose: (last: Dashboard) => enter(last, id) }));
    return [pick(later, { title: "Subagents", placeholder: "Type to narrow", choices })];
  };
  return [state, ask("radar.conversation.subagents", whichOf(state), listed)];
}

/** To the next or the previous such item. Where none is held, to the end of what is, which brings more. */
function skip(
  state: Dashboard,
  sheet: Sheet,
  direction: 1 | -1,
  isWanted: (item: Item) => boolean,
  toTop: boolean,
): Step {
  const { items, cursor, view } = sheet;
  const isOnward = (item: Item, index: number): boolean =>
    isWanted(item) &&
    direction * (index === cursor[0] ? compareAts(sheet.startOf(index), cursor) : index - cursor[0]) > 0;
  const index = direction > 0 ? items.findIndex(isOnward) : items.findLastIndex(isOnward);
  if (index < 0 && direction > 0 && !view.newer) return [follow(state)];
  const to = index >= 0 ? sheet.startOf(index) : direction > 0 ? sheet.end : sheet.startOf(0);
  return [toTop ? pin(state, sheet, to, to) : cursorTo(state, sheet, to)];
}

const isPrompt = ({ entry }: Item): boolean => entry.role === "user";

/** Null for an action that is not the page's, and for a `close` with nothing left to close. */
export function onAction(state: Dashboard, action: string): Step | null {
  const sheet = new Sheet(state);
  const { view, area } = sheet;
  switch (action) {
    case "down":
    case "up":
      return [moveCursor(state, sheet, action === "down" ? 1 : -1)];
    case "page_down":
    case "page_up":
      return [scroll(state, (action === "page_down" ? 1 : -1) * Math.max(1, area.height - 1), true)];
    case "first":
      return view.older ? jump(state, { after: -1 }, (later) => [later]) : [pin(state, sheet, [0, 0], [0, 0])];
    case "last":
      return [follow(state)];
    case "next_prompt":
    case "previous_prompt":
      return skip(state, sheet, action === "next_prompt" ? 1 : -1, isPrompt, true);
    case "next_call":
    case "previous_call":
      return skip(state, sheet, action === "next_call" ? 1 : -1, isTool, false);
    case "toggle":
      return [toggleAt(state, sheet.cursor)];
    case "subagent":
      return openSubagent(state, sheet);
    case "search":
      return [withView(state, { typing: field("") })];
    case "next_match":
    case "previous_match":
      return nextMatch(state, action === "next_match" ? -1 : 1);
    case "copy":
      return copyText(state, sheet);
    case "copy_code":
      return copyCode(state, sheet);
    case "close":
      if (view.search || view.jump !== null) return [withView(state, { search: null, jump: null })];
      return view.parent && [withView(state, { ...view.parent, zoomed: view.zoomed })];
    default:
      return null;
  }
}
