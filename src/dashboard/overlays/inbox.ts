// Everything that needs the user, one item at a time.

import type { ActionIn } from "../../config/keys/defaults.ts";
import { keysOf } from "../../config/keys/keymap.ts";
import { keyLabel } from "../../config/keys/names.ts";
import { CUT_NOTE } from "../../model/answer.ts";
import type { RadarError } from "../../model/errors.ts";
import { attentionOrder, hasEnded, shownState } from "../../model/state.ts";
import { plural } from "../../model/words.ts";
import type { Method, Params } from "../../protocol/methods.ts";
import type { Agent } from "../../protocol/views.ts";
import { inset, type Rect } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { act, actionAnywhere, start, worksAnywhere } from "../act.ts";
import { actOn } from "../act-on.ts";
import { detailInKeys } from "../advice.ts";
import { attach } from "../attach.ts";
import { layOut, split } from "../layout.ts";
import { choiceLines, requestLines } from "../request-lines.ts";
import { andThen, ask, showError, showMessage, showOutcome, whyOffline } from "../requests.ts";
import { type Dashboard, type InboxOffer, type Scene, type Step, toggled } from "../state.ts";
import { reveal } from "../tree/selection.ts";
import { drawWrappedPeek, peekAt } from "../widgets/peek.ts";
import { agentLine, headLine } from "../widgets/row.ts";
import { below, drawCentred, drawPanel, firstShown, gutter, highlight, paragraph, rowOf } from "../widgets/shapes.ts";
import {
  type Aftermath,
  asDrawn,
  isAnswerKey,
  itemKey,
  JUST_CHANGED,
  onAnswerKey,
  READING_MS,
  type Ticks,
  tickedIn,
  whyNotNow,
} from "./consent.ts";
import { openHelp } from "./help.ts";
import { type Handle, moved, overlay } from "./kind.ts";
import { showRequest } from "./request.ts";

interface Inbox {
  /** The item on show, as it was last drawn. It stays while more urgent ones arrive. */
  shown: Agent | null;
  /** When what was on show gave way to something else, by no key of the user's. */
  changedAt: number;
  /** Items dealt with, that the daemon has not yet reported gone. */
  handled: ReadonlySet<string>;
  ticks?: Ticks;
}

/** Any narrower, and a list beside the agent's screen would cut off the command that it asks about. */
const SIDE_BY_SIDE_WIDTH = 170;

function itemsOf({ agents }: Dashboard, { handled }: Inbox): Agent[] {
  // An answered dialog goes a moment before its agent leaves `blocked`.
  const closing = ({ id, state, since, dialog }: Agent): boolean =>
    !dialog && [...handled].some((key) => key.startsWith(`${id} ${state} ${since} `));
  return attentionOrder(agents.values()).filter((agent) => !handled.has(itemKey(agent)) && !closing(agent));
}

function setHandled(state: Dashboard, item: Agent, handled: boolean): Dashboard {
  const inbox = INBOX.read(state);
  if (!inbox) return state;
  const next = { ...inbox, handled: toggled(inbox.handled, itemKey(item), handled) };
  return INBOX.change(state, handled ? { ...next, shown: itemsOf(state, next)[0] ?? null } : next);
}

/** Brings up the next item at once. This one comes back if the request fails. */
function dealWith<M extends Method>(state: Dashboard, item: Agent, method: M, params: Params<M>, done?: string): Step {
  const onDone = (later: Dashboard): Step => (done ? showOutcome(later, { tone: "info", text: done }) : [later]);
  const onFailed = (later: Dashboard, error: RadarError): Step => showError(setHandled(later, item, false), error);
  return [setHandled(state, item, true), ask(method, params, onDone, onFailed)];
}

const aftermathOf = (item: Agent): Aftermath => ({
  onSent: (state) => setHandled(state, item, true),
  onRefused: (state) => setHandled(state, item, false),
});

const offersFor = (state: Dashboard, item: Agent): InboxOffer[] =>
  state.features.flatMap((feature) => feature.inboxOffers?.(state, item) ?? []);

function offerLines(state: Dashboard, item: Agent): Line[] {
  return offersFor(state, item).flatMap(({ action, label }) => {
    const [key] = keysOf(state.keymap, "inbox", action);
    return key ? [[span(`${keyLabel(key)} `, state.theme.key), span(label)]] : [];
  });
}

/** Acts from the inbox as from the agent's row. What shows in the panels closes it. */
function actAsOnRow(state: Dashboard, inbox: Inbox, item: Agent, action: ActionIn<"tree">): Step {
  if (state.now < inbox.changedAt + READING_MS) return showMessage(state, JUST_CHANGED, "warning");
  if (action === "request") return showRequest(state, item, aftermathOf(item), false);
  if (isAnswerKey(action) || action === "prompt") return [state];
  return andThen(actOn({ ...state, focus: "tree" }, item.id, action), (next) => [
    next.focus === "details" ? INBOX.close(next) : next,
  ]);
}

function onItem(state: Dashboard, inbox: Inbox, item: Agent, action: ActionIn<"inbox">): Step {
  const { id: agent, name } = item;
  const { changedAt, ticks } = inbox;
  if (isAnswerKey(action)) {
    const aftermath = aftermathOf(item);
    return onAnswerKey(state, action, {
      ...aftermath,
      item,
      changedAt,
      ticks,
      onTicked: (later, ticked) => INBOX.change(later, { ticks: ticked }),
      showRest: (later) => (isWhole(later, inbox, item) ? null : showRequest(later, item, aftermath, true)),
    });
  }
  const refusal =
    action === "open"
      ? whyNotNow(state, item, changedAt)
      : state.now < changedAt + READING_MS
        ? JUST_CHANGED
        : whyOffline(state);
  if (refusal) return showMessage(state, refusal, "warning");
  switch (action) {
    case "open":
      return attach(reveal(state, agent), { agent }, "attach");
    case "start":
      return hasEnded(item.state) || item.asleep
        ? start(setHandled(state, item, true), item)
        : showMessage(state, `${name} is already running.`);
    case "dismiss": {
      const hasOutcome = item.state === "done" || shownState(item) === "failed";
      return dealWith(state, item, hasOutcome ? "radar.agent.dismiss" : "radar.attention.snooze", { agent });
    }
    case "snooze": {
      const minutes = state.config.tui.snooze_minutes;
      const done = `Snoozed ${name} for ${plural(minutes, "minute")}.`;
      return dealWith(state, item, "radar.attention.snooze", { agent, minutes }, done);
    }
    case "mute":
      return dealWith(state, item, "radar.attention.mute", { agent, muted: true }, `Muted ${name}.`);
    default: {
      const offer = offersFor(state, item).find((one) => one.action === action);
      if (offer) return offer.run(state);
      const onRow = worksAnywhere(state, action);
      return onRow ? actAsOnRow(state, inbox, item, onRow) : showMessage(state, `That is not available for ${name}.`);
    }
  }
}

/** As much of a request as fits above its choices, with a note of what is left out. */
function question(state: Dashboard, inbox: Inbox, item: Agent, panel: Rect): { lines: Line[]; whole: boolean } {
  const { theme } = state;
  const { width, height: rows } = inset(panel, 2, 1);
  const height = rows - offerLines(state, item).length;
  const { dialog } = item;
  const { style } = theme.states[shownState(item)];
  const done =
    item.state === "done" && (item.reason || !item.last_answer)
      ? `It has ended a turn${item.reason ? " in an error" : ""}.`
      : "";
  const summary = paragraph(detailInKeys(state.keymap, item) ?? item.failure?.message ?? done, width, 3, style);
  if (!dialog) return { lines: summary, whole: true };
  const choices = choiceLines(dialog, width, theme, tickedIn(inbox.ticks, item));
  const cut = dialog.cut ? [[span(CUT_NOTE, theme.warning)]] : [];
  const text = dialog.text ? requestLines(dialog.text, width, theme, style) : summary;
  const room = Math.max(1, height - choices.length - cut.length);
  const headline =
    dialog.text && item.reason === "permission" ? paragraph(item.detail ?? "", width, 1, theme.heading) : [];
  const above = (request: Line[], whole = !dialog.cut) => {
    const lines = [...request, ...cut, ...choices];
    return { lines, whole: whole && lines.length <= height };
  };
  if (headline.length + text.length <= room) return above([...headline, ...text]);
  if (text.length <= room) return above(text);
  // Blank rows go first.
  const dense = text.filter((line) => line.some((part) => part.text !== ""));
  if (dense.length <= room) return above(dense);
  const key = keyLabel(keysOf(state.keymap, "inbox", "whole")[0] ?? "");
  const more = `… cut: ${plural(dense.length - room + 1, "more line")}${key && `, ${key} shows all`}`;
  return above([...dense.slice(0, room - 1), [span(more, theme.warning)]], false);
}

/** With room for one panel, it is the question's. */
function panelsOf(count: number, body: Rect): [list: Rect | null, item: Rect] {
  const [list, rest] = split(body, 0, Math.min(count, body.height >> 3), SIDE_BY_SIDE_WIDTH);
  return rest ? [list, rest] : [null, body];
}

function isWhole(state: Dashboard, inbox: Inbox, item: Agent): boolean {
  const [, panel] = panelsOf(itemsOf(state, inbox).length, layOut(asDrawn(state)).body);
  return question(state, inbox, item, panel).whole;
}

function drawItem(scene: Scene, inbox: Inbox, item: Agent, panel: Rect): void {
  const { frame, theme } = scene;
  drawPanel(scene, panel, true, headLine(scene, item));
  const area = inset(panel, 2, 1);
  const asked = [...question(scene.state, inbox, item, panel).lines, ...offerLines(scene.state, item)];
  const more = scene.state.features.flatMap((feature) => feature.inboxLines?.(scene, item, area.width) ?? []);
  // A request and its choices come first.
  const lines = [
    ...(asked.length + more.length < area.height ? more : []),
    ...asked,
    [span("─".repeat(area.width), theme.subtle)],
  ];
  frame.writeLines(area, lines);
  drawWrappedPeek(scene, { agent: item.id }, below(area, lines.length));
}

const INBOX: Handle<Inbox> = overlay({
  keys: "inbox",
  covers: "body",
  actsOn: ({ shown }) => shown?.id,
  wants: (state, { shown }) => (shown ? [peekAt(state, { agent: shown.id })] : []),
  offers(_state, { shown }, action) {
    if (action === "close" || action === "help") return true;
    if (action === "send_ticked") return !!shown?.dialog?.multiple;
    return action === "choice_1" ? !!shown?.dialog?.choices.length : shown !== null;
  },
  settle(state, inbox) {
    // The daemon hides these from here on, and brings them back when a snooze ends.
    const handled = [...inbox.handled].filter((key) => !state.agents.get(key.split(" ")[0] ?? "")?.snoozed);
    const items = itemsOf(state, inbox);
    const shown = items.find(({ id }) => id === inbox.shown?.id) ?? items[0] ?? null;
    if (shown === inbox.shown && handled.length === inbox.handled.size) return null;
    const changed = shown && (inbox.shown ? itemKey(shown) !== itemKey(inbox.shown) : shown.dialog);
    const changedAt = changed ? state.now : inbox.changedAt;
    return [INBOX.change(state, { shown, handled: new Set(handled), changedAt })];
  },
  onAction(state, inbox, action) {
    if (action === "close") return [INBOX.close(state)];
    if (action === "help") return [openHelp(state, ["inbox", "tree"])];
    if (action === "palette") return act(state, "palette");
    if (action === "whole")
      return inbox.shown ? showRequest(state, inbox.shown, aftermathOf(inbox.shown), false) : [state];
    const items = itemsOf(state, inbox);
    const at = items.findIndex(({ id }) => id === inbox.shown?.id);
    const to = moved(action, at, 0, items.length - 1);
    if (to !== null)
      return [items[to] === inbox.shown ? state : INBOX.change(state, { shown: items[to] ?? null, changedAt: 0 })];
    return inbox.shown ? onItem(state, inbox, inbox.shown, action) : [state];
  },
  onInput(state, inbox, input) {
    const action = input.type === "key" && actionAnywhere(state, input.name);
    return action && inbox.shown ? actAsOnRow(state, inbox, inbox.shown, action) : [state];
  },
  draw(scene, inbox, body) {
    const { frame, state, theme, mouseAreas } = scene;
    const items = itemsOf(state, inbox);
    const [list, panel] = inbox.shown ? panelsOf(items.length, body) : [body, body];
    if (inbox.shown) drawItem(scene, inbox, inbox.shown, panel);
    if (!list) return;
    drawPanel(scene, list, false, `Inbox · ${items.length}`);
    const area = inset(list, 1, 1);
    if (items.length === 0) drawCentred(scene, area, [[span("Nothing needs you.", theme.done)]]);
    const at = items.findIndex(({ id }) => id === inbox.shown?.id);
    const first = firstShown(at, items.length, area.height);
    for (const [index, item] of items.slice(first, first + area.height).entries()) {
      const row = rowOf(area, index);
      const chosen = first + index === at;
      frame.write(row.x, row.y, [gutter(scene, chosen), ...agentLine(scene, item, row.width - 1)], row.width);
      if (chosen) highlight(scene, row);
      mouseAreas.push({ area: row, click: (now) => [INBOX.change(now, { shown: item, changedAt: 0 })] });
    }
  },
});

export const openInbox = (state: Dashboard): Step => [
  INBOX.open(state, { shown: attentionOrder(state.agents.values())[0] ?? null, changedAt: 0, handled: new Set() }),
];
