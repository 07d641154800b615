// What the dashboard's board and the web client's have in common.
import { amountOf } from "../../model/dollars.ts";
import type { ShownWork } from "../../model/shown-work.ts";
import { joined, plural } from "../../model/words.ts";
import type { ItemState } from "./model/types.ts";
import type { Backlog, Item } from "./protocol.ts";

/** What needs the user comes first. */
export const HEADINGS: Record<ItemState, string> = {
  review: "To review",
  failed: "Failed",
  landing: "Landing",
  running: "Running",
  queued: "Queued",
  landed: "Landed",
  cancelled: "Cancelled",
};

/** The states that have items. Those that have ended show the latest first. */
export function byState(items: readonly Item[]): [ItemState, Item[]][] {
  return (Object.keys(HEADINGS) as ItemState[])
    .map((state): [ItemState, Item[]] => [
      state,
      items.filter((item) => item.state === state).sort((a, b) => (b.ended_at ?? "").localeCompare(a.ended_at ?? "")),
    ])
    .filter(([, held]) => held.length > 0);
}

const ALLOWED = {
  land: ["review", "landing"],
  comment: ["review", "failed"],
  retry: ["failed", "cancelled"],
  reject: ["running", "review", "landing", "failed"],
  edit: ["queued", "failed", "cancelled"],
  move: ["queued"],
} satisfies Record<string, ItemState[]>;

export const allows = ({ state }: Item, action: keyof typeof ALLOWED): boolean =>
  (ALLOWED[action] as ItemState[]).includes(state);

export const hasChanges = ({ state, worktree }: Item): boolean => !!worktree && !["queued", "landed"].includes(state);

/** Its note, unless that only says that all is well. */
export const warningOf = ({ note }: Item): string | null => (note === "passes alone" ? null : note);

/** The one thing to know of it beside its state. */
export function statusOf({ state, note, reason, waits_for }: Item): string | null {
  // The board has a key or a button for the command that some end with.
  const waits = waits_for?.replace(/: radar (backlog \w+|land)( \S+)?$/, "") ?? null;
  if (state === "landing") return waits && /^the /.test(waits) ? `waits for ${waits}` : waits;
  return note ?? reason ?? (state === "review" ? null : waits && `waits for ${waits}`);
}

export const costOf = ({ cost_usd }: Item): string => (cost_usd === null ? "" : amountOf(cost_usd));

export const countOf = (backlogs: readonly Backlog[] | undefined, state: ItemState): number =>
  (backlogs ?? []).reduce((sum, { counts }) => sum + counts[state], 0);

export function backlogWords({ state, land, branch, spent_usd, budget_usd }: Backlog): string {
  const spent = spent_usd === null ? null : amountOf(spent_usd);
  const budget = budget_usd === null ? null : amountOf(budget_usd);
  return joined(
    state,
    state === "started" && land && `lands on ${branch} by itself`,
    spent && budget ? `${spent} of ${budget}` : (spent ?? (budget && `budget ${budget}`)),
  );
}

export function itemFacts(item: Item): [label: string, value: string | null][] {
  const { changes, issue, added_by, rounds } = item;
  return [
    ["changes", changes && `${plural(changes.files, "file")}, +${changes.added} −${changes.removed}`],
    ["agent", joined(item.kind ?? item.wanted_kind, item.model, rounds > 0 && plural(rounds, "round"), costOf(item))],
    ["after", item.after.join(", ")],
    ["from", issue ? issue.url : added_by && `the agent ${added_by}`],
    ["commit", item.commit?.slice(0, 12) ?? null],
  ];
}

/** Names as people type them: with commas, spaces or both. */
export const namesIn = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** The place one step along its repository's queue, as `radar.backlog.move` takes it. Null at the end. */
export function stepOf(items: readonly Item[], item: Item, step: 1 | -1): { other: Item; place: object } | null {
  const queue = items.filter(({ state, repository }) => state === "queued" && repository === item.repository);
  const other = queue.includes(item) ? queue[queue.indexOf(item) + step] : undefined;
  return other ? { other, place: step < 0 ? { before: other.name } : { behind: other.name } } : null;
}

export const START_HELP =
  "Landing by itself still leaves for you what an agent added, what came from an issue, and any change to the checks.";

export const VERBS = {
  retry: ["Queueing", "Queued"],
  reject: ["Rejecting", "Rejected"],
  remove: ["Removing", "Removed"],
} as const;

export function fateOf({ state, worktree }: Item, verb: "reject" | "remove"): string {
  const fate = verb === "reject" ? "It does not land, and can be queued again." : "It leaves the backlog for good.";
  return `${fate}${state === "running" ? " Its agent is stopped." : ""}${worktree ? " A worktree that holds work is kept." : ""}`;
}

export function workOf(item: Item, backlog: Backlog | undefined): ShownWork {
  const { name, tree, changes, needs_review, state } = item;
  const note = warningOf(item);
  return {
    ...{ name, title: name, into: backlog?.branch ?? null, changes, underWay: state === "landing" },
    shown: tree ? { tree } : null,
    warnings: [...(note ? [note] : []), ...needs_review.map((why) => `Needs your review: ${why}`)],
  };
}
