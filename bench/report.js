import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";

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

function cells({ measure, value, spread, unit, baseline, budget }) {
  // A baseline that rounds to nothing has no meaningful ratio.
  const comparable = baseline && Number.parseFloat(amount(baseline.value, unit)) > 0;
  return [
    measure,
    amount(value, unit),
    spread ? spread.map((end) => amount(end, unit).split(" ")[0]).join("–") : "–",
    baseline ? `${amount(baseline.value, unit)} (${baseline.name})` : "–",
    comparable ? `${(value / baseline.value).toFixed(2)}×` : "–",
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
