import type { Activity, BlockReason } from "../state.ts";
import type { Heard, Source } from "./signals.ts";

/** What one channel of signals adds up to. */
export interface Account {
  source: Source;
  activity: Activity;
  reason: BlockReason | null;
  detail: string | null;
  at: number;
  /** It does not say how the turn ends, or did not say how it ended. */
  silentEnd: boolean;
  subagents: string[];
  /** When the last subagent of a resting parent ended. The parent usually wakes just after. */
  subagentsEndedAt: number | null;
  screenLagMs?: number;
}

const MAX_SUBAGENTS = 256;

export function foldAccount(account: Account | null, { source, at, signal }: Heard): Account | null {
  const subagents = account?.subagents ?? [];
  const next = { source, at, subagents, reason: null, detail: null, silentEnd: false, subagentsEndedAt: null };

  if (signal.type === "subagent") {
    const others = subagents.filter((id) => id !== signal.id);
    if (signal.running) {
      return {
        ...(account ?? { ...next, activity: "working" }),
        subagents: [...others, signal.id].slice(-MAX_SUBAGENTS),
      };
    }
    if (!account || others.length === subagents.length) return account;
    return { ...account, subagents: others, subagentsEndedAt: others.length === 0 ? at + (signal.earlyMs ?? 0) : null };
  }

  // Hooks and transcripts share an account, and one can be read after a later word from the other.
  if (account && account.source !== source && at < account.at) return account;

  switch (signal.type) {
    case "prompt":
      return { ...next, activity: "working" };
    case "working":
      return { ...next, activity: "working", detail: signal.detail ?? null, silentEnd: signal.silentEnd ?? false };
    case "blocked":
      return { ...next, activity: "blocked", reason: signal.reason, detail: signal.detail ?? null };
    case "idle":
      return {
        ...next,
        activity: "idle",
        silentEnd: !signal.outcome,
        subagents: signal.subagents ?? subagents,
        ...(signal.screenLagMs && { screenLagMs: signal.screenLagMs }),
      };
    case "withdrawn":
      return null;
    default:
      return account;
  }
}
