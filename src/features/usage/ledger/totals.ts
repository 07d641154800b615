// Keeps the totals of each conversation, with its subagents', for every quarter of an hour. They are worked out again
// from its requests whenever those or the prices change, so a report never has to read the requests.

import { type Checkpoint, NO_COUNTS, type Usage } from "../../../model/usage.ts";
import { costOfRequest, type Request, type Span, withOwnCosts } from "../model/costs.ts";
import { type Listed, listedFrom, priceOf, type UserPrice, userPriceOf } from "../model/prices.ts";
import { totalOf } from "../model/totals.ts";
import type { Ledger } from "./ledger.ts";
import { INHERITED } from "./schema.ts";

export type UserPrices = Readonly<Record<string, UserPrice>>;

/** Every time zone's days begin at a multiple of this. Slot 0 holds the requests whose time is not known. */
export const SLOT_MS = 15 * 60_000;

const MEMBERS = `(WITH RECURSIVE family (id) AS (SELECT ?1 UNION SELECT c.id FROM conversations c JOIN family ON c.parent = family.id)
  SELECT id FROM family)`;
const COLUMNS =
  "conversation, model, inherited, unreadable, at, after, input, cache_read, cache_write, long_write, output, cost";
type Stored = [
  number,
  number,
  number,
  number,
  number | null,
  string | null,
  number,
  number,
  number,
  number,
  number,
  number | null,
];

/** What `SUMS` gives. */
export type Sums = [model: string, unpriced: number, subscription: number, ...counts: number[]];
export const SUMS = {
  inner: `model, unpriced, max(subscription) AS subscription, total(input) AS a, total(cache_read) AS b,
    total(cache_write) AS c, total(output) AS d, total(cost) AS e, total(unreadable) AS f`,
  outer: "model, unpriced, subscription, a, b, c, d, e, f",
};

export function usageFrom([model, unpriced, subscription, ...counts]: Sums): Usage {
  const [input = 0, cache_read = 0, cache_write = 0, output = 0, cost = 0, unreadable = 0] = counts;
  const priced = unpriced ? { cost_usd: null, unpriced: [model] } : { cost_usd: cost };
  return {
    input,
    cache_read,
    cache_write,
    output,
    ...priced,
    unreadable,
    ...(subscription > 0 && { subscription: true }),
  };
}

export class Totals {
  private readonly models = new Map<number, { name: string; listed: Listed | null }>();

  /** Make one for each piece of work: it remembers the models' prices. */
  constructor(
    private readonly ledger: Ledger,
    private readonly prices: UserPrices,
  ) {}

  private model(id: number): { name: string; listed: Listed | null } {
    const known = this.models.get(id);
    if (known) return known;
    const [[name, provider, listed] = ["", "", null]] = this.ledger.lists<[string, string, Listed | null]>(
      "name, provider, json(listed)",
      "models WHERE id = ?",
      id,
    );
    const own = userPriceOf(this.prices, name, provider);
    const model = { name, listed: own ? listedFrom(own) : listed };
    this.models.set(id, model);
    return model;
  }

  /** Those of a conversation and its subagents, each with its cost. */
  requestsOf(root: number): Request[] {
    const { ledger } = this;
    const requests = ledger
      .lists<Stored>(COLUMNS, `requests WHERE conversation IN ${MEMBERS}`, root)
      .map((row): Request => {
        const [
          conversation,
          modelId,
          inherited,
          unreadable,
          at,
          after,
          input,
          cache_read,
          cache_write,
          longWrite,
          output,
          own,
        ] = row;
        const { name: model, listed } = this.model(modelId);
        const request: Request = {
          model,
          at,
          after,
          input,
          cache_read,
          cache_write,
          longWrite,
          output,
          own,
          inherited: inherited === INHERITED,
          unreadable: unreadable > 0,
          aside: conversation !== root,
          listed: null,
        };
        request.listed = priceOf(request, listed);
        return request;
      });
    const records = <T>(from: string): T[] => ledger.lists<[T]>("json(record)", from, root).map(([record]) => record);
    const checkpoints = records<Checkpoint>("(SELECT record FROM checkpoints WHERE conversation = ? ORDER BY rowid)");
    const related = `checkpoints WHERE conversation != ?1 AND origin IN (SELECT origin FROM checkpoints WHERE conversation = ?1)`;
    return withOwnCosts(
      requests.sort((a, b) => (a.at ?? 0) - (b.at ?? 0)),
      {
        checkpoints,
        related: checkpoints.length > 0 ? records<Checkpoint>(related) : [],
        spans: records<Span>("spans WHERE conversation = ?"),
      },
    );
  }

  /** The conversations that have no parent, and whose totals are out of date. */
  staleRoots(): number[] {
    const from = `(WITH RECURSIVE above (id, parent) AS (SELECT id, parent FROM conversations WHERE stale
      UNION SELECT c.id, c.parent FROM conversations c JOIN above ON c.id = above.parent) SELECT id FROM above WHERE parent IS NULL)`;
    return this.ledger.lists<[number]>("id", from).map(([id]) => id);
  }

  isStale(root: number): boolean {
    return this.ledger.all(`SELECT 1 FROM conversations WHERE stale AND id IN ${MEMBERS} LIMIT 1`, root).length > 0;
  }

  /** Within a transaction. */
  update(root: number): void {
    const { ledger } = this;
    const rows = new Map<string, { key: unknown[]; sums: typeof NO_COUNTS & { cost: number; unreadable: number } }>();
    for (const request of this.requestsOf(root)) {
      const cost = costOfRequest(request);
      const key = [
        Math.floor((request.at ?? 0) / SLOT_MS),
        request.model,
        Number(request.inherited),
        Number(cost === null),
      ];
      const name = key.join(" ");
      if (!rows.has(name)) rows.set(name, { key, sums: { ...NO_COUNTS, cost: 0, unreadable: 0 } });
      const sums = rows.get(name)?.sums;
      if (!sums) continue;
      sums.input += request.input;
      sums.cache_read += request.cache_read;
      sums.cache_write += request.cache_write;
      sums.output += request.output;
      sums.cost += cost ?? 0;
      sums.unreadable += Number(request.unreadable);
    }
    ledger.run(`DELETE FROM totals WHERE conversation IN ${MEMBERS}`, root);
    for (const { key, sums } of rows.values())
      ledger.run("INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", root, ...key, ...Object.values(sums));
    // A conversation that is known only by its subagents is in their project.
    ledger.run(
      "UPDATE conversations SET project = (SELECT max(project) FROM conversations WHERE parent = ?1) WHERE id = ?1 AND project IS NULL",
      root,
    );
    ledger.run(`UPDATE conversations SET stale = 0 WHERE stale AND id IN ${MEMBERS}`, root);
  }

  /** What these conversations used themselves. Null if they made no request. */
  usageOf(roots: readonly number[]): Usage | null {
    const from = `(SELECT ${SUMS.inner} FROM totals JOIN conversations ON id = conversation
      WHERE conversation IN (SELECT value FROM json_each(?)) AND NOT inherited GROUP BY model, unpriced)`;
    const parts = this.ledger.lists<Sums>(SUMS.outer, from, JSON.stringify(roots));
    return parts.length > 0 ? totalOf(parts.map(usageFrom)) : null;
  }
}
