// Gives each request of a conversation its cost: the agent's own figure, or else the listed price.
// An agent that keeps a running total is charged each increase once, shared among the requests that made it.

import { type Checkpoint, NO_COUNTS, tokensIn } from "../../../model/usage.ts";
import type { Priceable } from "./prices.ts";

export interface Request extends Priceable {
  model: string;
  inherited: boolean;
  unreadable: boolean;
  /** It is in a subagent's file, so only its time places it among the checkpoints. */
  aside: boolean;
  after: string | null;
  /** At listed prices. */
  listed: number | null;
  /** The agent's own figure. */
  own: number | null;
}

/** The running total as one process gave it to its status line. `until` is null while the process runs. */
export interface Span {
  startedAt: number;
  /** When Radar first heard it, and the totals then and last. */
  from: number;
  until: number | null;
  first: number;
  last: number;
}

export interface Figures {
  checkpoints: readonly Checkpoint[];
  /** Those of other conversations that have the same origin: its parent's, and other forks'. */
  related: readonly Checkpoint[];
  spans: readonly Span[];
}

export const costOfRequest = (request: Request): number | null =>
  request.own ?? (tokensIn(request) === 0 ? 0 : request.listed);

const sum = <T>(items: readonly T[], amount: (item: T) => number): number =>
  items.reduce((total, item) => total + amount(item), 0);
const timeOf = ({ at }: Request): number => at ?? 0;

/** The usual ratios between prices, for a model that has none listed. */
const usualWeight = ({ input, cache_read, cache_write, longWrite, output }: Request): number =>
  input + 0.1 * cache_read + 1.25 * cache_write + 0.75 * longWrite + 5 * output;

function share(cost: number, requests: readonly Request[]): void {
  const weight = requests.every(({ listed }) => listed) ? ({ listed }: Request) => listed ?? 0 : usualWeight;
  const whole = sum(requests, weight);
  for (const request of requests) request.own = (cost * weight(request)) / whole;
}

/** Null: it began from nothing. Undefined: from a total that is not known. */
function baseOf(checkpoint: Checkpoint, since: readonly Request[], figures: Figures): Checkpoint | null | undefined {
  const before = figures.checkpoints.find(({ key }) => key === checkpoint.after);
  if (before?.origin === checkpoint.origin) return before.tokens < checkpoint.tokens ? before : undefined;
  const most = checkpoint.tokens - sum(since, tokensIn);
  const began = since[0]?.at ?? Infinity;
  const parents = figures.related.filter(
    ({ origin, tokens, at }) => origin === checkpoint.origin && tokens <= most && at <= began,
  );
  return parents.sort((a, b) => b.tokens - a.tokens)[0] ?? (checkpoint.inherits ? undefined : null);
}

/** An agent that is killed writes no checkpoint, and counts on from the last. So the newest requests are in the increase. */
function coveredBy(tokens: number, earlier: readonly Request[], later: readonly Request[]): Request[] {
  const covered: Request[] = [];
  for (const candidates of [earlier.toReversed(), later])
    for (const request of candidates) {
      if (tokensIn(request) > tokens) break;
      tokens -= tokensIn(request);
      covered.push(request);
    }
  return covered;
}

/** Returns what was spent on models of which no request is recorded, such as the one that writes titles. */
function charge({ costs, at }: Checkpoint, base: Checkpoint | null, covered: readonly Request[]): Request[] {
  const increases = Object.entries(costs ?? {})
    .map(([model, cost]) => ({ model, cost: cost - (base?.costs?.[model] ?? 0) }))
    .filter(({ cost }) => cost > 0);
  const unmatched = increases.filter(({ model, cost }) => {
    const requests = covered.filter((request) => request.model === model);
    share(cost, requests);
    return requests.length === 0;
  });
  // Behind a gateway, a model can be asked by one name and answer by another.
  const renamed = covered.filter(({ own }) => own === null);
  if (renamed.length > 0 && unmatched.length > 0) {
    share(
      sum(unmatched, ({ cost }) => cost),
      renamed,
    );
    return [];
  }
  const rest = {
    ...NO_COUNTS,
    longWrite: 0,
    inherited: false,
    unreadable: false,
    aside: true,
    after: null,
    listed: null,
  };
  return unmatched.map(({ model, cost }) => ({ ...rest, model, at: at || null, own: cost }));
}

/** A process that began its conversation counted from nothing, however late Radar first heard from it. */
function fromItsStart(span: Span, requests: readonly Request[], { spans }: Figures): Span {
  const began = requests[0]?.at ?? 0;
  const isFresh = began >= span.startedAt && began < span.from && !requests.some(({ inherited }) => inherited);
  return isFresh && !spans.some(({ from }) => from < span.from) ? { ...span, from: span.startedAt, first: 0 } : span;
}

/** Sets `own` on the requests, which are oldest first. Returns them, with any cost that belongs to none. */
export function withOwnCosts(requests: readonly Request[], figures: Figures): Request[] {
  if (figures.checkpoints.length + figures.spans.length === 0) return [...requests];
  const own = requests.filter((request) => !request.inherited && tokensIn(request) > 0);
  const settled = new Set<Request>();
  const extra: Request[] = [];
  let lastAt = -1;
  for (const checkpoint of figures.checkpoints) {
    const open = own.filter((request) => !settled.has(request));
    const since = open.filter((request) =>
      request.aside ? timeOf(request) > lastAt && timeOf(request) <= checkpoint.at : request.after === checkpoint.after,
    );
    // A subagent can go on after its parent's last record.
    const resumedAt = open.find(({ after }) => after === checkpoint.key)?.at ?? Infinity;
    const later = open.filter(
      (request) => request.aside && timeOf(request) > checkpoint.at && timeOf(request) < resumedAt,
    );
    lastAt = checkpoint.at;
    const base = baseOf(checkpoint, since, figures);
    if (base === undefined) continue;
    const covered = coveredBy(checkpoint.tokens - (base?.tokens ?? 0), since, later);
    for (const request of covered) settled.add(request);
    if (checkpoint.costs && (!base || base.costs)) extra.push(...charge(checkpoint, base, covered));
  }
  for (const span of figures.spans) {
    const { from, until, first, last } = fromItsStart(span, requests, figures);
    const within = own.filter((request) => timeOf(request) >= from && timeOf(request) <= (until ?? Infinity));
    // A checkpoint says the same, and by model.
    const open = within.filter((request) => !settled.has(request));
    const charged = [...within, ...extra.filter(({ at }) => (at ?? 0) >= from && (at ?? 0) <= (until ?? Infinity))];
    const rest = last - first - sum(charged, (request) => request.own ?? 0);
    if (rest > 1e-9 && within.every((request) => request.own !== null || !settled.has(request))) share(rest, open);
    for (const request of open) settled.add(request);
  }
  return [...requests, ...extra];
}
