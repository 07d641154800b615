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
