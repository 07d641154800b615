import { availableParallelism } from "node:os";
import { percentile } from "../bench/measure/percentile.js";
import { CHECKS } from "./ledger.js";

const listed = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ") || "none";

function timesOf(strikes, withinMs) {
  const times = strikes.map(({ tookMs }) => Math.round(tookMs));
  const late = times.filter((ms) => ms > withinMs).length;
  return { faults: times.length, "median ms": percentile(times, 50), "worst ms": Math.max(...times), late };
}

/** Prints it, and returns the exit status. */
export function report(
  { trial: { ledger, workload }, strikes = [], levels, seconds },
  { seed, withinMs, json, parts },
) {
  const names = [...new Set(strikes.map(({ name }) => name))].sort();
  const rows = names.map((name) => [name, strikes.filter((strike) => strike.name === name)]);
  const faults = Object.fromEntries(rows.map(([name, some]) => [name, timesOf(some, withinMs)]));
  const { breaches, receipts, operations } = ledger;
  const status = breaches.length > 0 ? 1 : 0;
  if (json) {
    console.log(JSON.stringify({ seed, seconds, faults, levels, receipts, operations, ...workload.counts, breaches }));
    return status;
  }
  const loads = strikes.map(({ load }) => load);
  const count = (check) => [check, breaches.filter((breach) => breach.check === check).length];
  console.table(levels ?? { ...faults, all: timesOf(strikes, withinMs) });
  console.log(`Seed ${seed}, ${Math.round(seconds)} s, ${availableParallelism()} cores`);
  if (!levels) console.log(`Load: median ${percentile(loads, 50).toFixed(1)}, worst ${Math.max(...loads).toFixed(1)}`);
  console.log(
    `Asked: ${listed({ prompts: ledger.prompts.size, ...workload.counts, "operations checked": operations })}`,
  );
  console.log(`Receipts: ${listed(receipts)}`);
  console.log(`Turned down: ${listed(workload.refusals)}`);
  console.log(
    `Breaches: ${listed(Object.fromEntries([...CHECKS, ...parts.flatMap(({ checks = [] }) => checks)].map(count)))}`,
  );
  return status;
}
