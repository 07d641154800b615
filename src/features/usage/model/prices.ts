// What one request costs at listed prices. The price package is too large for the daemon, and at 0.1 ms a request too
// slow for a long history, so the ledger keeps each model's entry from it, and this applies that.

import { type Counts, contextOf } from "../../../model/usage.ts";

/** Dollars for a million tokens. A tier holds for the whole of a request whose input is past its start. */
type Rate = number | { base: number; tiers: { start: number; price: number }[] };
type Rates = Record<string, Rate | undefined>;
type Constraint = { start_date: string } | { start_time: string; end_time: string };

/** The last whose constraint holds is in force. */
export type Listed = { constraint?: Constraint | undefined; prices: Rates }[];

/** Dollars for a million tokens. */
export interface UserPrice {
  input: number;
  output: number;
  cache_read?: number | undefined;
  cache_write?: number | undefined;
  cache_write_1h?: number | undefined;
}

export interface Priceable extends Counts {
  at: number | null;
  longWrite: number;
}

export function listedFrom({ input, output, cache_read, cache_write, cache_write_1h }: UserPrice): Listed {
  const cache = { cache_read_mtok: cache_read, cache_write_mtok: cache_write, cache_write_1h_mtok: cache_write_1h };
  return [{ prices: { input_mtok: input, output_mtok: output, ...cache } }];
}

/** `PROVIDER/MODEL` comes before `MODEL`. */
export function userPriceOf(
  prices: Readonly<Record<string, UserPrice>>,
  model: string,
  provider = "",
): UserPrice | undefined {
  const name = [`${provider}/${model}`.toLowerCase(), model.toLowerCase()].find((one) => Object.hasOwn(prices, one));
  return name === undefined ? undefined : prices[name];
}

function holds(constraint: Constraint | undefined, at: number): boolean {
  if (!constraint) return true;
  if ("start_date" in constraint) return at >= Date.parse(constraint.start_date);
  const [start = 0, end = 0] = [constraint.start_time, constraint.end_time].map(
    (time) => Date.parse(`1970-01-02T${time}`) % 86_400_000,
  );
  const time = at % 86_400_000;
  return end < start ? time >= start || time < end : time >= start && time < end;
}

/** Null if the list has no price for its tokens, or if that depends on a time that is not known. */
export function priceOf(request: Priceable, listed: Listed | null): number | null {
  const { at } = request;
  if (!listed || (at === null && listed.length > 1)) return null;
  const rates = (listed.findLast(({ constraint }) => holds(constraint, at ?? 0)) ?? listed[0])?.prices ?? {};
  const { input_mtok: input, output_mtok: output, cache_write_mtok: write = input } = rates;
  if (input === undefined || output === undefined) return null;
  const size = contextOf(request);
  const cost = (tokens: number, rate: Rate = input): number =>
    tokens * (typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => size > start)?.price ?? rate.base));
  const perMillion =
    cost(request.input) +
    cost(request.cache_read, rates.cache_read_mtok) +
    cost(request.cache_write - request.longWrite, write) +
    cost(request.longWrite, rates.cache_write_1h_mtok ?? write) +
    cost(request.output, output);
  return perMillion / 1e6 + Number(rates.requests_kcount ?? 0) / 1000;
}
