import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { between, env, flag, named, text, word } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import { type ItemState, MAX_AFTER, MAX_ITEMS, type Source, type Stats } from "./model/types.ts";

export type { ItemState, Source, Stats } from "./model/types.ts";

const name = { name: named };
/** Any folder of the repository, or `host/` and one there. It may be left out while only one repository has a backlog. */
const where = { cwd: optional(named) };
const after = optional(z.array(named).check(z.maxLength(MAX_AFTER)));
const draft = { text, name: optional(text), after, agent: optional(word) };

const ITEM_NAMES = {
  name: true,
  after: true,
  agent: true,
  worktree: true,
  repository: true,
  run: true,
  waits_for: "advice",
} as const;
const BACKLOG_NAMES = { repository: true, name: true } as const;
const oneItem = returns<{ item: Item; notes: string[] }>({ item: ITEM_NAMES, notes: "advice" });
const oneBacklog = returns<{ backlog: Backlog; notes: string[] }>({ backlog: BACKLOG_NAMES, notes: "advice" });

export const BACKLOG_METHODS = {
  /** In the order in which they start, with the last 1,000 that ended. Every repository's, unless `cwd` is in one. */
  "radar.backlog.list": read(
    { ...where, host: optional(word) },
    returns<{ items: Item[]; backlogs: Backlog[] }>({ items: ITEM_NAMES, backlogs: BACKLOG_NAMES }),
  ),
  "radar.backlog.get": read(name, returns<{ item: Item }>({ item: ITEM_NAMES })),
  "radar.backlog.stats": read(where, returns<{ stats: Stats[] }>()),
  "radar.backlog.add": act(
    { ...where, ...draft, issue: optional(object({ number: between(1, 2 ** 31), url: text })) },
    oneItem,
  ),
  /** Adds all or none. `after` may name any of them. `skipped`: those whose text the backlog has already. */
  "radar.backlog.import": act(
    { ...where, items: z.array(object({ ...draft, line: optional(z.int()) })).check(z.maxLength(MAX_ITEMS)) },
    returns<{ items: Item[]; skipped: string[]; notes: string[] }>({ items: ITEM_NAMES, skipped: true }),
  ),
  /** Of an item that is queued, failed or cancelled. `after` replaces the list, and a null `agent` means the project's. */
  "radar.backlog.edit": act({ ...name, text: optional(text), after, agent: optional(z.nullable(word)) }, oneItem),
  /** One of the three. `to` counts from 1 among the queued items of its repository. */
  "radar.backlog.move": act(
    { ...name, to: optional(between(1, 2 ** 31)), before: optional(named), behind: optional(named) },
    oneItem,
  ),
  /** It stops one that runs. A worktree that holds work is kept. */
  "radar.backlog.remove": act(name, oneItem),
  /** Queues a failed or cancelled item again, for a fresh worktree. */
  "radar.backlog.retry": act(name, oneItem),
  /** Cancels an item that has not landed. A worktree that holds work is kept. */
  "radar.backlog.reject": act({ ...name, reason: optional(word) }, oneItem),
  /** Sends an item that is in review, or has failed, round again. So does any other prompt to the agent of one in review. */
  "radar.backlog.comment": act({ ...name, text }, oneItem),
  "radar.backlog.start": act({ ...where, land: flag, env: optional(env) }, oneBacklog),
  /** Nothing more starts or lands by itself. What runs goes on. */
  "radar.backlog.pause": act(where, oneBacklog),
};

export interface Item {
  name: string;
  state: ItemState;
  /** In lists, its first 300 characters. */
  text: string;
  after: string[];
  /** What has to happen before it goes on. Null while it is being worked on, and once it has ended. */
  waits_for: string | null;
  /** Why it failed or was cancelled. */
  reason: string | null;
  /** Why `start --land` leaves it for a person. Empty if it would land it. */
  needs_review: string[];
  /** Such as "passes alone, fails with api". */
  note: string | null;
  source: Source;
  /** The agent that added it. */
  added_by: string | null;
  issue: { number: number; url: string } | null;
  repository: string;
  /** The kind that was asked for. Null: the project's. */
  wanted_kind: string | null;
  /** Of its latest Run. */
  run: string | null;
  kind: string | null;
  model: string | null;
  /** The id of the agent that has the work, while Radar lists it. */
  agent: string | null;
  /** The path of its worktree, which every worktree, review and landing method takes as a name. */
  worktree: string | null;
  /** The tree that passed, which is what lands. */
  tree: string | null;
  changes: { files: number; added: number; removed: number } | null;
  /** How often its checks have run, in all its Runs. */
  rounds: number;
  /** Null before any reply, and where one has no price. */
  cost_usd: number | null;
  /** What it put on the branch. */
  commit: string | null;
  /** What has happened to it, the oldest first. Empty in lists. */
  history: { at: string; what: string }[];
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}

/** One repository's. */
export interface Backlog {
  repository: string;
  name: string;
  state: "started" | "paused";
  land: boolean;
  /** Where its work lands. Null until it is first started. */
  branch: string | null;
  /** Why nothing starts, though it is started and has items that could. */
  waits_for: string | null;
  counts: Record<ItemState, number>;
  /** Since it was last started. */
  spent_usd: number | null;
  budget_usd: number | null;
  /** It changes whenever `radar.backlog.list` would. */
  revision: number;
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof BACKLOG_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Absent unless it has an item's work. */
    item?: { name: string; state: ItemState };
  }
  interface Sections {
    /** Absent until an item has been added. */
    backlogs: Backlog[];
    /** Those of other machines, as last heard. */
    remote_backlogs: Backlog[];
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    backlog: "bad_after" | "bad_item" | "bad_list" | "item_state" | "too_many_items";
  }
}
