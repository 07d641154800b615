// What the Runs of a backlog came to, by kind and model.
import type { Stats, Tally } from "./types.ts";

/** Null if any of it has no price. `none` stands for no reply at all. */
export function costOf(tallies: readonly Tally[], none: 0 | null = null): number | null {
  const costs = tallies.flatMap((tally) => Object.values(tally.costs));
  if (costs.length === 0) return none;
  return costs.includes(null) ? null : costs.reduce((sum: number, usd) => sum + (usd ?? 0), 0);
}

/** The best pass rate first. */
export function statsOf(tallies: readonly Tally[]): Stats[] {
  const groups = new Map<string, [Tally, ...Tally[]]>();
  for (const tally of tallies.filter(({ passed }) => passed !== null)) {
    const key = JSON.stringify([tally.kind, tally.model]);
    if (!groups.get(key)?.push(tally)) groups.set(key, [tally]);
  }
  const rows = [...groups.values()].map((group): Stats => {
    const sum = (of: (tally: Tally) => number | boolean | null): number =>
      group.reduce((total, tally) => total + Number(of(tally)), 0);
    const [passed, landed] = [sum((one) => one.passed), sum((one) => one.landed)];
    const each = (total: number | null): number | null => (total === null || landed === 0 ? null : total / landed);
    // A Run that passed had replies, so with no cost it has one that is not known.
    const isCosted = group.every((one) => !one.passed || costOf([one]) !== null);
    const time = each(sum((one) => one.workMs));
    return {
      kind: group[0].kind,
      model: group[0].model,
      runs: group.length,
      passed,
      landed,
      pass_rate: passed / group.length,
      rounds: each(sum((one) => one.rounds)),
      time_ms: time && Math.round(time),
      cost_usd: isCosted ? each(costOf(group)) : null,
    };
  });
  return rows.sort((a, b) => b.pass_rate - a.pass_rate || b.landed - a.landed);
}
