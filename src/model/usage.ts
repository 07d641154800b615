// What agents use of their models, in words that all kinds share.

export interface Counts {
  /** Without the cache. */
  input: number;
  cache_read: number;
  cache_write: number;
  /** Reasoning included. */
  output: number;
}

export interface Tokens extends Counts {
  /** Null if any of it has no price. */
  cost_usd: number | null;
}

export interface Usage extends Tokens {
  /** Only where `cost_usd` is null: the models that have no price, and what the rest cost. */
  unpriced?: string[];
  priced_usd?: number;
  /** Requests that are left out, because their counts were missing, negative or absurd. */
  unreadable?: number;
  /** A subscription paid for some of it, so the cost is the price at API rates. */
  subscription?: true;
}

/** How full the model's context is. `window` and `percent` are null where its size is not known. */
export interface ContextFill {
  tokens: number;
  window: number | null;
  percent: number | null;
}

/** One request to a model, as a record tells of it. */
export interface ModelRequest {
  /** The same in every record and every copy of it. */
  key: string;
  at: number;
  model: string | null;
  provider?: string | null;
  /** Null if they cannot be right. */
  counts: Counts | null;
  /** The part of `cache_write` that is kept for an hour, and costs more. */
  longWrite?: number;
  /** The agent's own figure for it. */
  cost?: unknown;
  /** A fork's copy of what its parent asked. */
  inherited?: boolean;
  /** It may be a copy. It counts as this conversation's own, unless another surely made it. */
  doubtful?: boolean;
  /** The conversation that made it, where the record says. In any other it is inherited. */
  maker?: string | null;
  /** The last checkpoint before it in its file. */
  after?: string | null | undefined;
}

/** An agent's own running total of cost, which goes on over resumes and into forks. */
export interface Checkpoint {
  key: string;
  /** The key of the one before it in its file. */
  after: string | null;
  /** When the counting began. A fork has its parent's. */
  origin: number;
  /** The time of the last record before it. */
  at: number;
  /** It began before this file did, so the first total holds a parent's. */
  inherits: boolean;
  tokens: number;
  /** By model. Null if the agent says that it could not price one. */
  costs: Record<string, number> | null;
}

/** What one record says of usage. */
export interface Used {
  requests?: ModelRequest[];
  checkpoint?: Checkpoint;
  /** Null: not known until the next reply. */
  context?: { tokens: number; window?: number | null } | null | undefined;
  subscription?: boolean;
}

/** What an agent tells its status line. */
export interface StatusUsage {
  conversation: string;
  window: number | null;
  /** The running total. */
  cost: number | null;
  subscription: boolean;
}

/** How a kind records usage. `M` is what it remembers from one record of a file to the next, as plain JSON. */
export interface UsageFormat<M extends object = object> {
  /** A line that does not match is not parsed. */
  marks: RegExp;
  decode(record: unknown, memory: Partial<M>): Used | null;
  decodeStatus?(input: unknown): StatusUsage | null;
  /** Whether it may work out the cost of this model by itself. */
  prices?(model: string): boolean;
}

/** Far more than any model's context holds. */
const MAX_REQUEST_TOKENS = 100_000_000;
const MAX_USD = 1_000_000;

export const NO_COUNTS: Counts = { input: 0, cache_read: 0, cache_write: 0, output: 0 };

export const tokensIn = (counts: Counts): number => contextOf(counts) + counts.output;
export const contextOf = ({ input, cache_read, cache_write }: Counts): number => input + cache_read + cache_write;

/** NaN unless one request could have so many tokens, so that whatever is worked out from it is NaN too. */
export function tokenCount(value: unknown): number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_REQUEST_TOKENS
    ? value
    : Number.NaN;
}

export function checked(counts: Counts): Counts | null {
  return counts.input >= 0 && !Number.isNaN(tokensIn(counts)) ? counts : null;
}

/** Agents give 0 for a model that they cannot price, so that is no figure. */
export const costOf = (value: unknown): number | null =>
  typeof value === "number" && value > 0 && value <= MAX_USD ? value : null;

/** A reply that was cut off has zeros, and tells nothing of the context. */
export function fillAfter(counts: Counts | null, window?: number | null): Used["context"] {
  return counts ? (contextOf(counts) > 0 ? { tokens: contextOf(counts), window } : undefined) : null;
}

/** Providers that are only reached with a subscription's login. */
export const isSubscription = (provider: string | null): boolean =>
  /^(?:github-copilot|openai-codex)|coding-plan$/.test(provider ?? "");

/** `$0.92`. What lacks a price is `$0.92+?`, or `$?`. */
export function costWords({ cost_usd, priced_usd }: Usage): string {
  const dollars = (usd: number): string => (usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`);
  return cost_usd !== null ? dollars(cost_usd) : priced_usd ? `${dollars(priced_usd)}+?` : "$?";
}

/** `950`, `24.5k`, `310k`, `1.2M`. */
export function tokenWords(tokens: number): string {
  const unit = [1e9, 1e6, 1e3].findIndex((size) => tokens >= size * 0.9995);
  const scaled = tokens / 1000 ** (3 - unit);
  return unit === -1 ? String(tokens) : `${Number(scaled.toFixed(scaled < 100 ? 1 : 0))}${"BMk"[unit]}`;
}

/** `38%`, or its tokens where the window is not known. */
export const fillWords = ({ tokens, percent }: ContextFill): string =>
  percent === null ? tokenWords(tokens) : `${Math.round(percent)}%`;
