// Asking the daemon, and telling the user what came of it.
import type { RadarError } from "../model/errors.ts";
import type { Method, Params, Results } from "../protocol/methods.ts";
import { inKeys } from "./advice.ts";
import type { Dashboard, Effect, Message, Outcome, Step, Want } from "./state.ts";

const KEPT_OUTCOMES = 50;

export function showMessage(state: Dashboard, text: string, tone: Message["tone"] = "info"): Step {
  return [{ ...state, message: { tone, text: inKeys(state.keymap, text) } }];
}

/** Runs one step after another, and keeps the effects of both. */
export function andThen([state, ...effects]: Step, next: (state: Dashboard) => Step): Step {
  const [last, ...more] = next(state);
  return [last, ...effects, ...more];
}

/** An outcome stays until it is cleared. Only another success replaces a success. */
export function showOutcome(state: Dashboard, message: Message, how?: Parameters<typeof showVerbatim>[2]): Step {
  return showVerbatim(state, { ...message, text: inKeys(state.keymap, message.text) }, how);
}

/** The same for words that are an agent's, in which a command is no advice. */
export function showVerbatim(state: Dashboard, message: Message, { id = state.serial, pending = false } = {}): Step {
  const stays = (other: Outcome): boolean => other.id !== id && (other.pending || other.tone !== "info");
  const outcomes = [...state.outcomes.filter(stays), { ...message, id, pending }].slice(-KEPT_OUTCOMES);
  const next = { ...state, outcomes, serial: state.serial + 1 };
  // What follows a message's first line is an agent's own output.
  const [text = ""] = message.text.split("\n");
  const level = ({ info: "info", warning: "warn", error: "error" } as const)[message.tone];
  return pending ? [next] : [next, { type: "log", level, text }];
}

export const showError = (state: Dashboard, error: RadarError): Step =>
  showOutcome(state, { tone: "error", text: error.message });

export function ask<M extends Method>(
  method: M,
  params: Params<M>,
  onDone: (state: Dashboard, result: Results[M]) => Step = (state) => [state],
  onFailed: (state: Dashboard, error: RadarError) => Step = showError,
): Effect {
  return { type: "ask", method, params, onDone, onFailed };
}

export function delay(afterMs: number, onDone: (state: Dashboard) => Step): Effect {
  return { type: "later", afterMs, onDone };
}

export interface Operation<M extends Method> {
  /** `Stopping api` */
  doing: string;
  method: M;
  params: Params<M>;
  /** For asking later what became of it. */
  requestId?: string;
  done(result: Results[M]): string | Message;
  next?(state: Dashboard, result: Results[M]): Step;
  /** Keeps what a failure would lose, and gives the words for it. */
  failed?(state: Dashboard, message: string): [Dashboard, string];
}

/** A change, with an outcome line that follows it from the request to the result. */
export function operate<M extends Method>(state: Dashboard, operation: Operation<M>): Step {
  const { doing, method, params, requestId, done, next, failed } = operation;
  const id = state.serial;
  const onDone = (later: Dashboard, result: Results[M]): Step => {
    const said = done(result);
    const step = showOutcome(later, typeof said === "string" ? { tone: "info", text: said } : said, { id });
    const [last, ...effects] = next ? andThen(step, (reported) => next(reported, result)) : step;
    // The user has gone on to another row, and their next key is meant for that.
    const movedOn = state.selected !== null && later.selected !== state.selected;
    return [movedOn ? { ...last, awaited: later.awaited } : last, ...effects];
  };
  const onFailed = (later: Dashboard, { message }: RadarError): Step => {
    const [kept, text] = failed?.(later, message) ?? [later, message];
    return showOutcome(kept, { tone: "error", text }, { id });
  };
  return [
    ...showOutcome(state, { tone: "info", text: `${doing}…` }, { pending: true }),
    { type: "ask", method, params, onDone, onFailed, ...(requestId && { id: requestId }) },
  ];
}

/** A success, or a warning if the daemon had something to add. */
export function withNotes(text: string, notes: readonly string[] = []): Message {
  return { tone: notes.length > 0 ? "warning" : "info", text: [text, ...notes].join(" ") };
}

export function whyOffline({ source }: Dashboard): string | null {
  if (source.status === "current") return null;
  return source.status === "connecting"
    ? "Still connecting to the daemon, so nothing was sent."
    : "The daemon cannot be reached, so nothing was sent.";
}

/** A new `tag` makes it a new want, which is asked at once. */
export function want<M extends Method>(
  method: M,
  params: Params<M>,
  { tag = "", ...timing }: Partial<Pick<Want<M>, "afterMs" | "everyMs" | "follow" | "keep">> & { tag?: unknown } = {},
): Want<M> {
  const key = JSON.stringify([method, params, tag]);
  return { key, method, params, afterMs: 0, everyMs: Number.POSITIVE_INFINITY, ...timing };
}

export function answerTo<M extends Method>({ answers }: Dashboard, { key }: Want<M>): Results[M] | undefined {
  return answers.get(key)?.answer as Results[M] | undefined;
}

export function failureOf({ answers, keymap }: Dashboard, { key }: Pick<Want, "key">): string | undefined {
  const failure = answers.get(key)?.failure;
  return failure && inKeys(keymap, failure);
}
