// A backlog for people.
import { homedir } from "node:os";
import { listTable, plainLines, table } from "../../../commands/format/agent.ts";
import { countWords } from "../../../model/diff.ts";
import { amountOf } from "../../../model/dollars.ts";
import { age, joined, oneLine, plural, withTilde } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { ITEM_STATES } from "../model/types.ts";
import type { Backlog, Item, Stats } from "../protocol.ts";

const dollars = (usd: number | null): string | null => (usd === null ? null : amountOf(usd));
const waitWords = ({ waits_for }: Pick<Item, "waits_for">): string | null => waits_for && `waits for ${waits_for}`;
/** What a Run or a landing waits for is a sentence already. */
const standing = (item: Item): string | null =>
  item.state === "queued" || item.state === "review" ? waitWords(item) : item.waits_for;

export function backlogLine(backlog: Backlog): string {
  const { name, state, land, branch, counts, spent_usd, budget_usd } = backlog;
  const how =
    state === "paused"
      ? "paused"
      : `started on ${branch}, ${land ? "landing what passes" : "keeping what passes for review"}`;
  const cost = budget_usd === null ? dollars(spent_usd) : `${dollars(spent_usd) ?? "$?"} of ${dollars(budget_usd)}`;
  const states = ITEM_STATES.filter((one) => counts[one] > 0).map(
    (one) => `${counts[one]} ${one === "review" ? "in review" : one}`,
  );
  return [`${name}: ${joined(how, ...states, cost)}`, backlog.waits_for && `It ${waitWords(backlog)}`]
    .flatMap((line) => (line ? sanitise(line) : []))
    .join("\n");
}

function itemTable(items: readonly Item[]): string {
  const rows = items.map((item) => {
    const detail = joined(item.note, item.reason ?? standing(item), item.state === "review" && item.needs_review[0]);
    return [
      item.name,
      item.state,
      item.kind ?? item.wanted_kind,
      dollars(item.cost_usd),
      oneLine(item.text, 32),
      detail,
    ];
  });
  return listTable(["NAME", "STATE", "AGENT", "COST", "TASK", "DETAIL"], rows, "It has no items.");
}

export function board({ items, backlogs }: { items: Item[]; backlogs: Backlog[] }): string {
  const each = backlogs.map(
    (backlog) =>
      `${backlogLine(backlog)}\n${itemTable(items.filter(({ repository }) => repository === backlog.repository))}`,
  );
  return each.join("\n\n") || 'No items. Add one with "radar backlog add TEXT".';
}

export const itemLine = (item: Item): string =>
  sanitise(
    `${item.name} is ${item.state === "review" ? "in review" : item.state}${item.state === "queued" && item.waits_for ? `, and ${waitWords(item)}` : "."}`,
  );

function nextSteps({ name, state, run, worktree }: Item): string[][] {
  const again = ["send it round", `radar backlog comment ${name} TEXT`];
  const read = ["read it", `radar run diff ${run}`];
  if (state === "review")
    return [read, ["land it", `radar land ${name}`], again, ["drop it", `radar backlog reject ${name}`]];
  const retry = ["start afresh", `radar backlog retry ${name}`];
  return state === "failed" && worktree
    ? [read, again, retry]
    : state === "failed" || state === "cancelled"
      ? [retry]
      : [];
}

export function itemSheet(item: Item): string {
  const { changes, issue } = item;
  const facts = [
    ["repository", withTilde(item.repository, homedir())],
    ["after", item.after.join(", ")],
    ["from", issue ? issue.url : item.added_by],
    ["agent", joined(item.kind ?? item.wanted_kind, item.model)],
    ["run", item.run && joined(item.run, plural(item.rounds, "round"), dollars(item.cost_usd))],
    ["worktree", item.worktree && withTilde(item.worktree, homedir())],
    ["changes", changes && `${plural(changes.files, "file")}, ${countWords(changes)}`],
    ["commit", item.commit],
  ];
  const head = [
    `${item.name}: ${joined(item.state, standing(item))}`,
    item.reason,
    item.note,
    ...item.needs_review.map((why) => `It needs a review: ${why}`),
  ];
  return [
    plainLines(head.filter(Boolean).join("\n")),
    plainLines(item.text),
    table(facts.filter(([, value]) => value)),
    table(item.history.map(({ at, what }) => [`${age(Date.now() - Date.parse(at))} ago`, what])),
    table(nextSteps(item)),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function statsTable(stats: readonly Stats[]): string {
  if (stats.length === 0) return "No item has finished yet.";
  const rows = stats.map((one) => [
    ...[one.kind, one.model, one.runs, `${Math.round(100 * one.pass_rate)}%`, one.landed],
    ...[one.rounds?.toFixed(1), one.time_ms === null ? null : age(one.time_ms), dollars(one.cost_usd)],
  ]);
  const heading = ["KIND", "MODEL", "RUNS", "PASSED", "LANDED", "ROUNDS", "TIME", "COST"];
  return `${table([heading, ...rows])}\nRounds, time and cost are for each landed change, and include the Runs that did not land.`;
}
