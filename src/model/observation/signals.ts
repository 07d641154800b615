import type { ToolCall } from "../screen/request.ts";
import type { BlockReason, Outcome } from "../state.ts";

/** `status` follows every change of the agent's state. A `transcript` or `hook` can miss some. */
export type Source = "status" | "transcript" | "hook";

/** Something an agent said of itself, in words that all kinds share. */
export type Signal =
  | { type: "session"; id: string }
  /** `window`: the size of its context, in tokens. */
  | { type: "model"; model: string; window?: number | undefined }
  | { type: "answer"; text: string }
  /** A tool call that a dialog may be about; null once it has ended. */
  | { type: "call"; id: string; call: ToolCall | null }
  /** The person asked it to quit. */
  | { type: "quit" }
  | { type: "prompt"; text: string | null }
  /** Its transcript has this prompt, so its user's hooks have let that through. It says nothing of the agent's state. */
  | {
      type: "recorded";
      text: string;
      /** It is from a record that other agents write to, so only the very text that was sent counts. */
      shared?: boolean;
    }
  /** One of those hooks has kept a prompt from the model. */
  | { type: "turned-away"; reason: string }
  /** `silentEnd`: this witness will not say when the turn finishes. */
  | { type: "working"; detail?: string | null; silentEnd?: boolean }
  | { type: "blocked"; reason: BlockReason; detail?: string | null }
  | {
      type: "idle";
      outcome?: Outcome;
      detail?: string | null;
      /** The turn ended on a usage limit, and `detail` is the notice. */
      limited?: boolean;
      /** The agent classes the error as one of its account: a login, a key, credit or an admin's rule. */
      refused?: boolean;
      subagents?: string[];
      background?: number;
      scheduled?: number;
      /** For this long its screen may still show the turn that has ended. */
      screenLagMs?: number;
    }
  /** `earlyMs`: its end is told up to this long before its parent hears of it. */
  | { type: "subagent"; id: string; running: boolean; earlyMs?: number }
  /** Records with no times of their own were saved again with nothing new. The next daemon must not take them for news. */
  | { type: "unchanged" }
  /** This witness has gone, and what it last said no longer holds. */
  | { type: "withdrawn" };

/** The detail of a turn whose agent has taken an interrupt, and has yet to come to rest. */
export const STOPPING_DETAIL = "stopping";

export interface Heard {
  source: Source;
  at: number;
  signal: Signal;
}

/** Facts hold whenever they were said. Every other signal describes a moment. */
export function isFact({ type }: Signal): boolean {
  return type === "session" || type === "model" || type === "call" || type === "answer";
}
