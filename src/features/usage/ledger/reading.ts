// Reads on in one conversation, and enters what it finds in the ledger.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Conversation } from "../../../agents/kind.ts";
import { type Cursor, newCursor, UNREADABLE } from "../../../model/conversation.ts";
import {
  type Checkpoint,
  costOf,
  type ModelRequest,
  NO_COUNTS,
  tokensIn,
  type UsageFormat,
  type Used,
} from "../../../model/usage.ts";
import { attempt } from "../../../model/values.ts";
import { readText } from "../../../system/files.ts";
import type { Ledger } from "./ledger.ts";
import { INHERITED } from "./schema.ts";

/** How far a conversation has been read. */
export interface Place {
  cursor: Cursor;
  memory: object;
  context: Used["context"];
  /** Of the last request. A record that cannot be read is filed beside it. */
  last?: Pick<ModelRequest, "at" | "model" | "provider">;
}

/** No agent is older, so such a time comes from a clock that was not set. */
const EARLIEST = Date.UTC(2022, 0);
const LATEST = Date.UTC(2200, 0);
const MAX_NAME = 200;
const UNKNOWN_MODEL = "unknown";

// A copy can be zeroed, and an early record can have part of the counts. The original has the time and the place.
const larger = ["input", "cache_read", "cache_write", "long_write", "output"];
const original = ["conversation", "at", "after"];
// One statement for many rows, as each call of the driver costs more than a row does.
const columns = Array.from({ length: 13 }, (_, index) => `value ->> ${index}`);
const ENTER = `INSERT INTO requests SELECT ${columns} FROM json_each(?) WHERE true ON CONFLICT (key) DO UPDATE SET
  ${larger.map((column) => `${column} = max(${column}, excluded.${column})`)},
  ${original.map((column) => `${column} = iif(excluded.inherited < inherited, excluded.${column}, ${column})`)},
  inherited = min(inherited, excluded.inherited), unreadable = min(unreadable, excluded.unreadable),
  cost = coalesce(max(cost, excluded.cost), cost, excluded.cost)
  WHERE excluded.inherited < inherited OR excluded.cost > coalesce(cost, 0)
    OR ${larger.map((column) => `excluded.${column} > ${column}`).join(" OR ")}`;

/** The repository that a directory is in, which for a worktree is the main one. Outside any, the directory. */
function projectOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (!existsSync(join(folder, ".git"))) continue;
    const link = /^gitdir: (.*)\/worktrees\/[^/]+$/s.exec(
      attempt(() => readText(join(folder, ".git")))?.trim() ?? "",
    )?.[1];
    return link ? resolve(folder, basename(link) === ".git" ? dirname(link) : link) : folder;
  }
  return cwd;
}

const plain = (name: string): string => name.slice(0, MAX_NAME).replaceAll("\0", "");

export const placeKey = ({ path, id }: Conversation): string => `place ${path} ${id}`;

export class Reading {
  readonly place: Place;
  private readonly records: Iterator<unknown>;
  private requests: ModelRequest[] = [];
  private checkpoints: Checkpoint[] = [];
  private subscription = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly kind: string,
    private readonly format: UsageFormat,
    readonly conversation: Conversation,
  ) {
    this.place = ledger.note<Place>(placeKey(conversation)) ?? { cursor: newCursor(), memory: {}, context: null };
    this.records = conversation.records(this.place.cursor, format.marks);
  }

  /** True once it has reached the end. `until` is a time of `performance.now()`. */
  read(until: number): boolean {
    for (let next = this.records.next(); !next.done; next = this.records.next()) {
      if (next.value === null) Object.assign(this.place, { memory: {}, context: null });
      else if (next.value === UNREADABLE) this.takeUnreadable();
      else if (next.value !== undefined) this.take(this.format.decode(next.value, this.place.memory));
      if (performance.now() > until) return false;
    }
    return true;
  }

  private takeUnreadable(): void {
    const { cursor, last = { at: Number.NaN, model: null } } = this.place;
    this.requests.push({ ...last, key: `${this.conversation.id} unreadable ${cursor.position}`, counts: null });
  }

  private take(used: Used | null): void {
    for (const request of used?.requests ?? []) {
      const [last, tokens] = [this.requests.at(-1), tokensIn(request.counts ?? NO_COUNTS)];
      const isRepeat = last?.key === request.key && tokensIn(last.counts ?? NO_COUNTS) >= tokens;
      if (!isRepeat && (tokens > 0 || !request.counts)) this.requests.push(request);
      this.place.last = { at: request.at, model: request.model, provider: request.provider };
    }
    if (used?.checkpoint) this.checkpoints.push(used.checkpoint);
    if (used?.context !== undefined) this.place.context = used.context;
    this.subscription ||= !!used?.subscription;
  }

  /** Within a transaction, so that the place never runs ahead of the requests. */
  enter(): void {
    const { ledger, kind, conversation, requests, checkpoints } = this;
    ledger.setNote(placeKey(conversation), this.place);
    if (requests.length + checkpoints.length === 0 && !this.subscription) return;
    const id = ledger.conversationId(kind, conversation.id);
    const parent = conversation.parent && conversation.parent !== "unknown" ? conversation.parent : null;
    const parentId = parent && ledger.conversationId(kind, parent);
    const project = conversation.cwd && projectOf(conversation.cwd);
    ledger.run(
      "UPDATE conversations SET parent = ?, project = coalesce(project, ?), subscription = max(subscription, ?), stale = 1 WHERE id = ?",
      ...[parentId, project, Number(this.subscription), id],
    );
    const models = new Map<string, number>();
    const rows = requests.map((request) => {
      const { key, at, counts, longWrite = 0, cost, after = null, maker } = request;
      const [model, provider] = [plain(request.model ?? UNKNOWN_MODEL), plain(request.provider ?? "")];
      const modelId = models.get(`${provider} ${model}`) ?? ledger.modelId(model, provider);
      models.set(`${provider} ${model}`, modelId);
      const { input, cache_read, cache_write, output } = counts ?? NO_COUNTS;
      const inherited =
        request.inherited || (maker && maker !== conversation.id) ? INHERITED : Number(!!request.doubtful);
      const time = at >= EARLIEST && at < LATEST ? Math.floor(at) : null;
      const figures = [input, cache_read, cache_write, longWrite, output, counts && costOf(cost), Number(!counts)];
      return [`${kind} ${plain(key)}`, id, inherited, time, after, modelId, ...figures];
    });
    ledger.run(ENTER, JSON.stringify(rows));
    for (const one of checkpoints)
      ledger.run("INSERT OR IGNORE INTO checkpoints VALUES (?, ?, ?, ?)", id, one.key, one.origin, JSON.stringify(one));
    [this.requests, this.checkpoints] = [[], []];
  }
}
