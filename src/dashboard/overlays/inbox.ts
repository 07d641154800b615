// Everything that needs the user, one item at a time.

import type { ActionIn } from "../../config/keys/defaults.ts";
import { keysOf } from "../../config/keys/keymap.ts";
import { keyLabel } from "../../config/keys/names.ts";
import { CUT_NOTE, choiceNumber } from "../../model/answer.ts";
import type { RadarError } from "../../model/errors.ts";
import { attentionOrder, hasEnded, shownState } from "../../model/state.ts";
import { plural } from "../../model/words.ts";
import type { Method, Params } from "../../protocol/methods.ts";
import type { Agent } from "../../protocol/views.ts";
import { inset, type Rect } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { act, start, whyUnreachable } from "../act.ts";
import { attach } from "../attach.ts";
import { split } from "../layout.ts";
import { ask, showError, showMessage, showOutcome, whyOffline } from "../requests.ts";
import { type Dashboard, type InboxOffer, type Scene, type Step, toggled } from "../state.ts";
import { reveal } from "../tree/selection.ts";
import { choiceLines, requestLines } from "../widgets/dialog.ts";
import { drawPeek, peekAt } from "../widgets/peek.ts";
import { agentLine, headLine } from "../widgets/row.ts";
import { below, drawCentred, drawPanel, firstShown, gutter, highlight, paragraph, rowOf } from "../widgets/shapes.ts";
import { openHelp } from "./help.ts";
import { type Handle, moved, overlay } from "./kind.ts";
import { openPrompt } from "./prompt.ts";
import { READER } from "./reader.ts";

interface Inbox {
  /** The item on show, as it was last drawn. It stays while more urgent ones arrive. */
  shown: Agent | null;
  /** When what was on show gave way to something else, by no key of the user's. */
  changedAt: number;
  /** Items dealt with, that the daemon has not yet reported gone. */
  handled: ReadonlySet<string>;
  /** The numbers picked so far in a question that takes several answers, and the item that they are for. */
  ticks?: { item: string; numbers: ReadonlySet<number> };
}

/** A key this soon after the item changed was meant for the one before. */
const READING_MS = 600;

/** Any narrower, and a list beside the agent's screen would cut off the command that it asks about. */
const SIDE_BY_SIDE_WIDTH = 170;

const keyOf = ({ id, state, since, dialog }: Agent): string => `${id} ${state} ${since} ${dialog?.id}`;

function itemsOf({ agents }: Dashboard, { handled }: Inbox): Agent[] {
  // An answered dialog goes a moment before its agent leaves `blocked`.
  const closing = ({ id, state, since, dialog }: Agent): boolean =>
    !dialog && [...handled].some((key) => key.startsWith(`${id} ${state} ${since} `));
  return attentionOrder(agents.values()).filter((agent) => !handled.has(keyOf(agent)) && !closing(agent));
}

function setHandled(state: Dashboard, item: Agent, handled: boolean): Dashboard {
  const inbox = INBOX.read(state);
  if (!inbox) return state;
  const next = { ...inbox, handled: toggled(inbox.handled, keyOf(item), handled) };
  return INBOX.change(state, handled ? { ...next, shown: itemsOf(state, next)[0] ?? null } : next);
}

/** Brings up the next item at once. This one comes back if the request fails. */
function dealWith<M extends Method>(state: Dashboard, item: Agent, method: M, params: Params<M>, done?: string): Step {
  const onDone = (later: Dashboard): Step => (done ? showOutcome(later, { tone: "info", text: done }) : [later]);
  const onFailed = (later: Dashboard, error: RadarError): Step => showError(setHandled(later, item, false), error);
  return [setHandled(state, item, true), ask(method, params, onDone, onFailed)];
}

const tickedIn = ({ ticks }: Inbox, item: Agent): ReadonlySet<number> =>
  ticks?.item === keyOf(item) ? ticks.numbers : new Set();

const labelOf = ({ dialog }: Agent, number: number): string | undefined =>
  dialog?.choices.find((_, index) => choiceNumber(dialog, index) === number);

function answer(state: Dashboard, item: Agent, numbers: readonly number[]): Step {
  const params = { agent: item.id, choice: numbers.join(","), dialog: item.dialog?.id };
  const labels = numbers.map((number) => labelOf(item, number)).join(", ");
  return dealWith(state, item, "radar.agent.answer", params, `Answered ${item.name}: ${labels}`);
}

function pick(state: Dashboard, inbox: Inbox, item: Agent, number: number): Step {
  const { name, dialog } = item;
  if (labelOf(item, number) === undefined) {
    const why = dialog?.choices.length ? `There is no choice ${number}.` : `${name} shows no choices.`;
    return showMessage(state, why, "warning");
  }
  if (!dialog?.multiple) return answer(state, item, [number]);
  const numbers = toggled(tickedIn(inbox, item), number);
  return [INBOX.change(state, { ticks: { item: keyOf(item), numbers } })];
}

const offersFor = (state: Dashboard, item: Agent): InboxOffer[] =>
  state.features.flatMap((feature) => feature.inboxOffers?.(state, item) ?? []);

function offerLines({ state, theme }: Scene, item: Agent): Line[] {
  return offersFor(state, item).flatMap(({ action, label }) => {
    const [key] = keysOf(state.keymap, "inbox", action);
    return key ? [[span(`${keyLabel(key)} `, theme.key), span(label)]] : [];
  });
}

function readWhole(state: Dashboard, { name, dialog, detail }: Agent): Dashboard {
  const text = [dialog?.text || detail, dialog?.cut && CUT_NOTE].filter(Boolean).join("\n");
  const lines = ({ theme }: Dashboard, width: number): Line[] => requestLines(text, width, theme);
  return READER.open(state, { title: name, width: SIDE_BY_SIDE_WIDTH, lines, scroll: 0 });
}

function onItem(state: Dashboard, inbox: Inbox, item: Agent, action: ActionIn<"inbox">): Step {
  const { id: agent, name } = item;
  const needsPane = action.startsWith("choice_") || ["reply", "send_ticked", "open"].includes(action);
  if (state.now < inbox.changedAt + READING_MS)
    return showMessage(state, "What is on show has just changed, so nothing was sent. Read it again.", "warning");
  const refusal = whyOffline(state) ?? (needsPane ? whyUnreachable(state, item) : null);
  if (refusal) return showMessage(state, refusal, "warning");
  if (hasEnded(item.state) && needsPane) return showMessage(state, `${name} has ended. Start it, or dismiss it.`);
  switch (action) {
    case "open":
      return attach(reveal(state, agent), { agent }, "attach");
    case "reply":
      return openPrompt(state, {
        to: [item],
        dialog: item.dialog?.id,
        choice: [...tickedIn(inbox, item)].join(","),
        onSent: (later) => setHandled(later, item, true),
        onRefused: (later) => setHandled(later, item, false),
      });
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
    case "send_ticked": {
      const ticked = [...tickedIn(inbox, item)];
      return ticked.length > 0 ? answer(state, item, ticked) : showMessage(state, "Nothing is ticked.", "warning");
    }
    default: {
      if (action.startsWith("choice_")) return pick(state, inbox, item, Number(action.at(-1)));
      const offer = offersFor(state, item).find((one) => one.action === action);
      return offer?.run(state) ?? showMessage(state, `That is not on offer for ${name}.`);
    }
  }
}

/** As much of a request as fits above its choices, with a note of what is left out. */
function question({ state, theme }: Scene, inbox: Inbox, item: Agent, { width, height }: Rect): Line[] {
  const { dialog } = item;
  const { style } = theme.states[shownState(item)];
  const done =
    item.state === "done" && (item.reason || !item.last_answer)
      ? `It has ended a turn${item.reason ? " in an error" : ""}.`
      : "";
  const summary = paragraph(item.detail ?? item.failure?.message ?? done, width, 3, style);
  if (!dialog) return summary;
  const choices = choiceLines(dialog, width, theme, tickedIn(inbox, item));
  const cut = dialog.cut ? [[span(CUT_NOTE, theme.warning)]] : [];
  const text = dialog.text ? requestLines(dialog.text, width, theme, style) : summary;
  const room = Math.max(1, height - choices.length - cut.length);
  const headline =
    dialog.text && item.reason === "permission" ? paragraph(item.detail ?? "", width, 1, theme.heading) : [];
  if (headline.length + text.length <= room) return [...headline, ...text, ...cut, ...choices];
  if (text.length <= room) return [...text, ...cut, ...choices];
  // Blank rows go first.
  const dense = text.filter((line) => line.some((part) => part.text !== ""));
  if (dense.length <= room) return [...dense, ...cut, ...choices];
  const key = keyLabel(keysOf(state.keymap, "inbox", "whole")[0] ?? "");
  const more = `… cut: ${plural(dense.length - room + 1, "more line")}${key && `, ${key} shows all`}`;
  return [...dense.slice(0, room - 1), [span(more, theme.warning)], ...cut, ...choices];
}

function drawItem(scene: Scene, inbox: Inbox, item: Agent, panel: Rect): void {
  const { frame, theme } = scene;
  drawPanel(scene, panel, true, headLine(scene, item));
  const area = inset(panel, 2, 1);
  const offers = offerLines(scene, item);
  const asked = [...question(scene, inbox, item, { ...area, height: area.height - offers.length }), ...offers];
  const more = scene.state.features.flatMap((feature) => feature.inboxLines?.(scene, item, area.width) ?? []);
  // A request and its choices come first.
  const lines = [
    ...(asked.length + more.length < area.height ? more : []),
    ...asked,
    [span("─".repeat(area.width), theme.subtle)],
  ];
  frame.writeLines(area, lines);
  drawPeek(scene, { agent: item.id }, below(area, lines.length));
}

const INBOX: Handle<Inbox> = overlay({
  keys: "inbox",
  covers: "body",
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
    const changed = shown && (inbox.shown ? keyOf(shown) !== keyOf(inbox.shown) : shown.dialog);
    const changedAt = changed ? state.now : inbox.changedAt;
    return [INBOX.change(state, { shown, handled: new Set(handled), changedAt })];
  },
  onAction(state, inbox, action) {
    if (action === "close") return [INBOX.close(state)];
    if (action === "help") return [openHelp(state, ["inbox"])];
    if (action === "palette") return act(state, "palette");
    if (action === "whole") return [inbox.shown ? readWhole(state, inbox.shown) : state];
    const items = itemsOf(state, inbox);
    const at = items.findIndex(({ id }) => id === inbox.shown?.id);
    const to = moved(action, at, 0, items.length - 1);
    if (to !== null)
      return [items[to] === inbox.shown ? state : INBOX.change(state, { shown: items[to] ?? null, changedAt: 0 })];
    return inbox.shown ? onItem(state, inbox, inbox.shown, action) : [state];
  },
  draw(scene, inbox, body) {
    const { frame, state, theme, mouseAreas } = scene;
    const items = itemsOf(state, inbox);
    const [list, rest] = inbox.shown
      ? split(body, 0, Math.min(items.length, body.height >> 3), SIDE_BY_SIDE_WIDTH)
      : [body, null];
    // With room for one panel, it is the question's: no number may answer what is not on show.
    if (inbox.shown) drawItem(scene, inbox, inbox.shown, rest ?? body);
    if (inbox.shown && !rest) return;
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
