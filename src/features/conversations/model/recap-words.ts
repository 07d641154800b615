// A recap in words, for the command line and the dashboard alike.
import { countWords } from "../../../model/diff.ts";
import { age, joined, plural, unitOf } from "../../../model/words.ts";
import { timeWords, unreadWords } from "./pages.ts";
import type { AgentRecap, Recap, RecapTurn } from "./recap.ts";
import type { Waited } from "./waits.ts";

export interface RecapRow {
  label: "asked" | "earlier" | "answered" | "changed" | "failed" | "waited" | "unknown" | "";
  text: string;
  tone?: "subtle" | "error" | "warning";
}

/** `45s`, `12m`, `1h 5m`. */
export function duration(ms: number): string {
  const [, unitMs] = unitOf(ms);
  const rest = ms % unitMs;
  return unitMs > 60_000 && rest >= unitOf(unitMs - 1)[1] ? `${age(ms)} ${age(rest)}` : age(ms);
}

function waitWords({ total_ms, blocked_ms, done_ms, counted_from }: Waited): string {
  const parts = joined(
    blocked_ms > 0 && `${duration(blocked_ms)} blocked`,
    done_ms > 0 && `${duration(done_ms)} done and unseen`,
  );
  const all = total_ms === 0 ? "not at all" : blocked_ms > 0 && done_ms > 0 ? `${duration(total_ms)}: ${parts}` : parts;
  return counted_from ? `${all} (counted from ${timeWords(counted_from)})` : all;
}

const others = (count: number, words: string): RecapRow[] =>
  count > 0 ? [{ label: "", text: words, tone: "subtle" }] : [];

function changeRows({ files, file_count, checkout }: AgentRecap, most: number): RecapRow[] {
  const whole = checkout?.files ? `${plural(checkout.files, "file")}, ${countWords(checkout)}` : "";
  const own = checkout?.own && whole && `${whole}${checkout.base ? ` against ${checkout.base}` : ""}`;
  const edited = file_count > 0 && `${plural(file_count, "file")} edited`;
  const text = own || joined(edited, whole && `its checkout has changes to ${whole}`);
  if (!text) return [];
  const shown = files.slice(0, most);
  return [
    { label: "changed", text },
    ...shown.map((file): RecapRow => ({ label: "", text: `${file.path} ${countWords(file)}`.trim(), tone: "subtle" })),
    ...others(file_count - shown.length, `and ${file_count - shown.length} more`),
  ];
}

const turnRows = ({ asked, answered }: RecapTurn): RecapRow[] => [
  ...(asked ? [{ label: "asked" as const, text: asked }] : []),
  ...(answered ? [{ label: "answered" as const, text: answered }] : []),
];

/** In groups: its last turn, what came of its work, and then its earlier turns, going back. Up to `most` of each list. */
export function recapRows(agent: AgentRecap, most: number): RecapRow[][] {
  const [turns, failures] = [agent.turns.slice(-most).reverse(), agent.failures.slice(-most).reverse()];
  const [moreTurns, moreFailures] = [(agent.turn_count ?? 0) - turns.length, agent.failure_count - failures.length];
  const unknown = [...agent.problems, unreadWords(agent.unread)].filter(Boolean);
  const [last = [], ...earlier] = turns.map(turnRows);
  const outcome: RecapRow[] = [
    ...changeRows(agent, most),
    ...failures.flatMap(({ what, text, detail }): RecapRow[] => [
      { label: "failed", text: what === "agent" ? text : `${what}: ${text}`, tone: "error" },
      ...others(detail ? 1 : 0, detail ?? ""),
    ]),
    ...others(moreFailures, `and ${plural(moreFailures, "earlier failure")}`),
    { label: "waited", text: waitWords(agent.waited) },
    ...unknown.map((text): RecapRow => ({ label: "unknown", text, tone: "warning" })),
  ];
  const before = earlier.map((rows) =>
    rows.map((row): RecapRow => (row.label === "asked" ? { ...row, label: "earlier" } : row)),
  );
  const rest = others(moreTurns, `and ${plural(moreTurns, "turn")} before those`);
  return [last, outcome, ...before, rest].filter(({ length }) => length > 0);
}

export function recapSummary({ since, agents, quiet, backlog }: Recap): string {
  const failures = agents.reduce((sum, agent) => sum + agent.failure_count, 0);
  const waited = agents.reduce((sum, agent) => sum + agent.waited.total_ms, 0);
  return `Since ${timeWords(since)}: ${joined(
    agents.length > 0 ? plural(agents.length, "agent") : !backlog && "no agent did anything",
    backlog && `${plural(backlog.length, "item")} of the backlog`,
    failures > 0 && plural(failures, "failure"),
    waited > 0 && `${duration(waited)} waiting for you`,
    quiet > 0 && agents.length > 0 && `${quiet} more did nothing`,
  )}`;
}
