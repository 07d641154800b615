// Moving in a conversation, and asking for the parts of it that come near.
import { ask, showError, want } from "../../../../dashboard/requests.ts";
import type { Dashboard, Step, Want } from "../../../../dashboard/state.ts";
import { hasEnded } from "../../../../model/state.ts";
import type { Agent } from "../../../../protocol/views.ts";
import type { ConversationPage } from "../../model/pages.ts";
import { type At, compareAts, Sheet } from "./sheet.ts";
import { type View, viewOf, withEarlier, withLater, withOnly, withView } from "./view.ts";

const READ = "radar.conversation.read";
const FOLLOW_MS = { working: 300, resting: 1000 };
/** The next page is asked for while this many screens still lie between. */
const SCREENS_AHEAD = 3;

/** The parameters that name the conversation on show. */
export const whichOf = (state: Dashboard): { conversation: string; subagent: string | undefined } => ({
  conversation: state.selected ?? "",
  subagent: viewOf(state).subagent,
});

export function isStillShown(before: Dashboard, later: Dashboard): boolean {
  return before.selected === later.selected && viewOf(before).subagent === viewOf(later).subagent;
}

export function pin(state: Dashboard, sheet: Sheet, top: At, cursor: At): Dashboard {
  return withView(state, { pinned: { top: sheet.place(top), cursor: sheet.place(cursor) }, jump: null });
}

/** The end is read afresh if it is not held. */
export function follow(state: Dashboard): Dashboard {
  const fresh = viewOf(state).newer && { entries: [], older: true, newer: false, mark: undefined };
  return withView(state, { pinned: null, jump: null, ...fresh });
}

/** Puts the cursor on a row, scrolling as little as will show it and `ahead` rows after it. */
export function cursorTo(state: Dashboard, sheet: Sheet, to: At, ahead = 0): Dashboard {
  const lowest = sheet.step(sheet.step(to, ahead), 1 - sheet.area.height);
  const top = compareAts(sheet.top, lowest) < 0 ? lowest : sheet.top;
  return pin(state, sheet, compareAts(to, top) < 0 ? to : top, to);
}

/** Going down onto the last row follows the end again. */
export function moveCursor(state: Dashboard, sheet: Sheet, rows: number): Dashboard {
  const to = sheet.step(sheet.cursor, rows);
  return rows > 0 && !sheet.view.newer && compareAts(to, sheet.end) === 0 ? follow(state) : cursorTo(state, sheet, to);
}

export function scroll(state: Dashboard, rows: number, withCursor: boolean): Dashboard {
  const sheet = new Sheet(state);
  const wanted = sheet.step(sheet.top, rows);
  const isLowest = compareAts(wanted, sheet.lowestTop) >= 0;
  if (rows > 0 && isLowest && !sheet.view.newer) return follow(state);
  const top = isLowest ? sheet.lowestTop : wanted;
  return pin(state, sheet, top, sheet.onShow(sheet.step(sheet.cursor, withCursor ? rows : 0), top));
}

/** Holds another part of the conversation in place of this one, and then goes on with `arrived`. */
export function jump(
  state: Dashboard,
  part: { after: number; before?: number },
  arrived: (state: Dashboard) => Step,
): Step {
  const id = state.serial;
  const isAwaited = (later: Dashboard): boolean => viewOf(later).jump === id;
  return [
    withView({ ...state, serial: id + 1 }, { jump: id }),
    ask(
      READ,
      { ...whichOf(state), ...part },
      (later, page) => {
        if (!isAwaited(later)) return [later];
        const shown = withView(later, withOnly(viewOf(later), page));
        return arrived(pin(shown, new Sheet(shown), [0, 0], [0, 0]));
      },
      (later, error) => (isAwaited(later) ? showError(withView(later, { jump: null }), error) : [later]),
    ),
  ];
}

/**
 * What follows the end, unless that is not held, and the pages before and after that are about to be reached.
 * Looking ahead lays out rows that are not on show, so a frame, which only asks what has failed, looks no further.
 */
export function wantsOf(state: Dashboard, agent: Agent, screens = SCREENS_AHEAD): Want[] {
  const sheet = new Sheet(state);
  const { entries, older, newer, mark } = sheet.view;
  const which = whichOf(state);
  const keeping =
    (change: (view: View, page: ConversationPage) => View) =>
    (later: Dashboard, page: ConversationPage): Dashboard =>
      isStillShown(state, later) ? withView(later, change(viewOf(later), page)) : later;
  const [first, last] = [entries[0]?.position, entries.at(-1)?.position];
  const near = (direction: 1 | -1): At =>
    sheet.step(sheet.top, (direction < 0 ? -screens : screens + 1) * sheet.area.height);
  const wants: Want[] = [];
  if (!newer) {
    const pace = hasEnded(agent.state) ? "ended" : agent.state === "working" ? "working" : "resting";
    const everyMs = pace === "ended" ? Infinity : FOLLOW_MS[pace];
    const keep = keeping((view, page) => (view.newer ? view : withLater(view, page)));
    const afterMs = mark ? FOLLOW_MS.working : 0;
    wants.push(want(READ, { ...which, since: mark }, { tag: pace, afterMs, everyMs, keep }));
  }
  if (older && first !== undefined && near(-1)[0] === 0)
    wants.push(
      want(READ, { ...which, before: first }, { keep: keeping((view, page) => withEarlier(view, page, first)) }),
    );
  if (newer && last !== undefined && near(1)[0] === sheet.end[0]) {
    const keep = keeping((view, page) => (view.entries.at(-1)?.position === last ? withLater(view, page) : view));
    wants.push(want(READ, { ...which, after: last - 1 }, { keep }));
  }
  return wants;
}
