// The spans of time in which an agent waited for its user.

export type WaitState = "blocked" | "done";
export type WaitSpan = [state: WaitState, from: number, to: number];

export interface Waits {
  /** Oldest first. */
  spans: WaitSpan[];
  /** Spans before this time have been dropped. */
  droppedUntil: number;
}

/** Also JSON. */
export interface Waited {
  total_ms: number;
  blocked_ms: number;
  /** Done, and not yet seen. */
  done_ms: number;
  /** Set if nothing is known of the time before this, so that the figures may be too low. */
  counted_from: string | null;
}

export const NO_WAITS: Waits = { spans: [], droppedUntil: 0 };
export const MAX_SPANS = 500;

export const isWaitState = (state: string): state is WaitState => state === "blocked" || state === "done";

export function withSpan({ spans, droppedUntil }: Waits, span: WaitSpan): Waits {
  const all = [...spans, span];
  return { spans: all.slice(-MAX_SPANS), droppedUntil: all.at(-MAX_SPANS - 1)?.[2] ?? droppedUntil };
}

/** `unknownUntil`: the end of any time in the agent's life in which no spans were recorded. */
export function waitedSince({ spans, droppedUntil }: Waits, since: number, unknownUntil: number): Waited {
  const ms = { blocked: 0, done: 0 };
  for (const [state, from, to] of spans) ms[state] += Math.max(0, to - Math.max(from, since));
  const known = Math.max(droppedUntil, unknownUntil);
  return {
    total_ms: ms.blocked + ms.done,
    blocked_ms: ms.blocked,
    done_ms: ms.done,
    counted_from: known > since ? new Date(known).toISOString() : null,
  };
}
