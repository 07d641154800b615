// What is stored of one agent's usage, so that its row needs no ledger.

import type { ContextFill, StatusUsage, Usage } from "../../../model/usage.ts";
import type { Span } from "./costs.ts";

export interface Named {
  kind: string;
  id: string;
}

export interface Account {
  agent: string;
  /** Every one that it has had. */
  conversations: Named[];
  usage: Usage | null;
  /** It was counted after its process had ended. */
  final: boolean;
  /** Of the conversation `of`. */
  fill: { of: string; tokens: number; window?: number | null | undefined } | null;
  /** As the agent itself gave it. */
  window: number | null;
  /** What its status line has said that the ledger may lack. Only the last can be open. */
  spans: (Span & { conversation: Named; run: string; subscription: boolean })[];
}

export const newAccount = (agent: string): Account => ({
  agent,
  conversations: [],
  usage: null,
  final: false,
  fill: null,
  window: null,
  spans: [],
});

/** `session`: the conversation that it is in now, if it has said. */
export function contextShown({ fill, window: given }: Account, session: string | undefined): ContextFill | null {
  if (!fill || (session !== undefined && session !== fill.of)) return null;
  const window = fill.window ?? given;
  return { tokens: fill.tokens, window, percent: window ? Math.round((1000 * fill.tokens) / window) / 10 : null };
}

export function closeSpans(spans: Account["spans"], now: number): Account["spans"] {
  return spans.map((span) => ({ ...span, until: span.until ?? Math.max(now, span.from) }));
}

export function spansAfter(
  spans: Account["spans"],
  { conversation, cost, subscription }: StatusUsage,
  { kind, run, startedAt, now }: { kind: string; run: string; startedAt: number; now: number },
): Account["spans"] {
  const open = spans.find(({ until }) => until === null);
  if (cost === null) return closeSpans(spans, now);
  if (open?.run === run && open.conversation.id === conversation && cost >= open.last)
    return spans.map((span) =>
      span === open ? { ...open, last: cost, subscription: open.subscription || subscription } : span,
    );
  const begun = { conversation: { kind, id: conversation }, run, subscription, startedAt, from: now, until: null };
  return [...closeSpans(spans, now).filter(({ last }) => last > 0), { ...begun, first: cost, last: cost }];
}
