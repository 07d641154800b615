// Answering a dialog, for the tree, the inbox and the view of a whole request. A key answers only what is on show.
import { choiceNumber } from "../../model/answer.ts";
import { hasEnded } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { whyUnreachable } from "../act.ts";
import { ask, showError, showMessage, showVerbatim, whyOffline } from "../requests.ts";
import { type Dashboard, type Step, selectedAgent, slot, toggled } from "../state.ts";
import { openPrompt } from "./prompt.ts";

/** A key this soon after the item changed was meant for the one before. */
export const READING_MS = 600;
export const JUST_CHANGED = "The request on screen has just changed, so nothing was sent. Read it again.";

export const itemKey = ({ id, state, since, dialog }: Agent): string => `${id} ${state} ${since} ${dialog?.id}`;

/** The state as it was on screen when the key was pressed. */
export const asDrawn = (state: Dashboard): Dashboard => ({ ...state, message: state.clearedMessage ?? null });

/** When the selected row came to hold another dialog, by no key that moved there. */
export const CHANGED = slot<{ agent: string; at: number } | null>("changed dialog", null);

export function noticeChange(before: Dashboard, state: Dashboard, byUser: boolean): Dashboard {
  const [was, is] = [selectedAgent(before), selectedAgent(state)];
  const changed = is?.dialog && !byUser && (!was || itemKey(was) !== itemKey(is));
  return changed ? CHANGED.set(state, { agent: is.id, at: state.now }) : state;
}

export function whyNotNow(state: Dashboard, item: Agent, changedAt: number): string | null {
  if (state.now < changedAt + READING_MS) return JUST_CHANGED;
  const ended = hasEnded(item.state) ? `${item.name} has ended. Start it, or dismiss it.` : null;
  return whyOffline(state) ?? whyUnreachable(state, item) ?? ended;
}

/** What becomes of the view in which an answer was given. */
export interface Aftermath {
  onSent(state: Dashboard): Dashboard;
  onRefused(state: Dashboard): Dashboard;
}

/** The numbers picked so far in a question that takes several answers, and the item that they are for. */
export interface Ticks {
  item: string;
  numbers: ReadonlySet<number>;
}

export const tickedIn = (ticks: Ticks | undefined, item: Agent): ReadonlySet<number> =>
  ticks?.item === itemKey(item) ? ticks.numbers : new Set();

export const labelOf = ({ dialog }: Agent, number: number): string | undefined =>
  dialog?.choices.find((_, index) => choiceNumber(dialog, index) === number);

export function whyNoChoice(item: Agent, number: number): string | null {
  if (labelOf(item, number) !== undefined) return null;
  return item.dialog?.choices.length ? `There is no choice ${number}.` : `${item.name} shows no choices.`;
}

export function answer(state: Dashboard, item: Agent, numbers: readonly number[], then: Aftermath): Step {
  const text = `Answered ${item.name}: ${numbers.map((number) => labelOf(item, number)).join(", ")}`;
  return [
    then.onSent(state),
    ask(
      "radar.agent.answer",
      { agent: item.id, choice: numbers.join(","), dialog: item.dialog?.id },
      (later) => showVerbatim(later, { tone: "info", text }),
      (later, error) => showError(then.onRefused(later), error),
    ),
  ];
}

export interface Answering extends Aftermath {
  item: Agent;
  changedAt: number;
  ticks: Ticks | undefined;
  onTicked(state: Dashboard, ticks: Ticks): Dashboard;
  /** Shows what has not been on show yet. Null if all of the request has. */
  showRest(state: Dashboard): Step | null;
}

export const isAnswerKey = (action: string): boolean => /^(choice_\d|send_ticked|reply)$/.test(action);

export function onAnswerKey(state: Dashboard, action: string, answering: Answering): Step {
  const { item, onSent, onRefused } = answering;
  const ticked = tickedIn(answering.ticks, item);
  const number = action.startsWith("choice_") ? Number(action.at(-1)) : null;
  const refusal =
    whyNotNow(state, item, answering.changedAt) ??
    (number ? whyNoChoice(item, number) : action === "send_ticked" && ticked.size === 0 && "Nothing is ticked.");
  if (refusal) return showMessage(state, refusal, "warning");
  if (action === "reply")
    return openPrompt(state, { to: [item], dialog: item.dialog?.id, choice: [...ticked].join(","), onSent, onRefused });
  const rest = answering.showRest(state);
  if (rest) return rest;
  if (number && item.dialog?.multiple)
    return [answering.onTicked(state, { item: itemKey(item), numbers: toggled(ticked, number) })];
  return answer(state, item, number ? [number] : [...ticked], answering);
}
