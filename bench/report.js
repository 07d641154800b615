import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";
import { spreadOf } from "./measure/percentile.js";

const times = (ratio) => ratio.toFixed(ratio < 0.1 ? 3 : 2);
const DECIMALS = { "%": 2, ms: 0, MB: 0, KB: 1, B: 0 };

export function amount(value, unit) {
  return `${value.toFixed(unit === "ms" && value < 10 ? 1 : DECIMALS[unit])} ${unit}`;
}

// A budget: how it reads in a unit, and the most that it allows beside a baseline.
export const atMost = (limit) => ({ label: (unit) => `≤ ${limit} ${unit}`, limit: () => limit });
export const timesBaseline = (factor) => ({ label: () => `≤ ${factor}×`, limit: (baseline) => baseline * factor });
export const overBaseline = (margin) => ({
  label: (unit) => `≤ baseline + ${margin} ${unit}`,
  limit: (baseline) => baseline + margin,
});

/** The parts behind a figure, for whoever wants to know where it went. */
export function note(heading, parts, unit) {
  const listed = Object.entries(parts).map(([name, value]) => `${name} ${amount(value, unit)}`);
  console.error(`  ${heading}: ${listed.join(", ")}`);
}

/**
 * Each row from the run in the middle, or the worse of two, so that a figure stays beside the baseline that it was
 * measured with. Runs are ranked by the share of the budget that they use, else by their ratio, else by the figure.
 */
export function medianOfRuns(runs, asked) {
  const byRow = new Map();
  for (const rows of runs) {
    const seen = new Map();
    for (const row of rows) {
      const name = `${row.measure} ${row.baseline?.name}`;
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${name} ${seen.get(name)}`;
      byRow.set(key, [...(byRow.get(key) ?? []), row]);
    }
  }
  const ratioOf = ({ value, baseline }) => value / baseline.value;
  return Array.from(byRow.values(), (rows) => {
    const hasRatio = rows.every(({ baseline }) => baseline?.value > 0);
    const rank = (row) => (row.budget ? shareOfBudget(row) : hasRatio ? ratioOf(row) : row.value);
    const middle = rows.toSorted((a, b) => rank(a) - rank(b))[rows.length >> 1];
    return {
      ...middle,
      measure: rows.length < asked ? `${middle.measure} (${rows.length} of ${asked} runs)` : middle.measure,
      spread: spreadOf(rows.map(({ value }) => value)),
      ratios: hasRatio ? spreadOf(rows.map(ratioOf)) : undefined,
    };
  });
}

const shareOfBudget = ({ value, baseline, budget }) => value / (budget.limit(baseline?.value) || 1);

function cells({ measure, value, spread, ratios, unit, baseline, budget }) {
  // A baseline that rounds to nothing has no meaningful ratio.
  const comparable = baseline && Number.parseFloat(amount(baseline.value, unit)) > 0;
  return [
    measure,
    amount(value, unit),
    spread ? spread.map((end) => amount(end, unit).split(" ")[0]).join("–") : "–",
    baseline ? `${amount(baseline.value, unit)} (${baseline.name})` : "–",
    comparable ? `${times(value / baseline.value)}×${ratios ? ` (${ratios.map(times).join("–")})` : ""}` : "–",
    budget?.label(unit) ?? "–",
    !budget ? "–" : value <= budget.limit(baseline?.value) ? "yes" : "**no**",
  ];
}

export function markdownTable(rows) {
  const heading = ["Measure", "Radar", "Spread", "Baseline", "Ratio", "Budget", "Holds"];
  return [heading, heading.map(() => "---"), ...rows.map(cells)].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

export function describeMachine() {
  const tmux = execFileSync("tmux", ["-V"], { encoding: "utf8" }).trim();
  const processor = `${availableParallelism()} cores (${cpus()[0]?.model ?? "unknown model"})`;
  return `${processor}, Linux, Node ${process.versions.node}, ${tmux}; load average ${loadavg()[0].toFixed(1)} at the start.`;
}
