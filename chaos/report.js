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

/** What one campaign came to, as plain data. */
export function summaryOf({ trial: { ledger, workload }, strikes = [], levels, seconds }, { seed }) {
  const { breaches, receipts, operations, prompts } = ledger;
  const counts = { prompts: prompts.size, ...workload.counts, "operations checked": operations };
  const seeded = breaches.map((breach) => ({ ...breach, seed }));
  return { seeds: [seed], seconds, strikes, levels, counts, receipts, refusals: workload.refusals, breaches: seeded };
}

function sumOf(summaries) {
  const joined = (key) => summaries.flatMap((summary) => summary[key]);
  const added = (key) => {
    const total = {};
    for (const [name, count] of joined(key).flatMap(Object.entries)) total[name] = (total[name] ?? 0) + count;
    return total;
  };
  return {
    ...{ seeds: joined("seeds"), seconds: Math.max(...joined("seconds")), levels: summaries[0].levels },
    ...{ counts: added("counts"), receipts: added("receipts"), refusals: added("refusals") },
    ...{ breaches: joined("breaches"), strikes: joined("strikes") },
  };
}

/** Prints their sum, and returns the exit status. */
export function report(summaries, { withinMs, json, parts }) {
  const sum = sumOf(summaries);
  const { seeds, seconds, strikes, levels, counts, receipts, refusals, breaches } = sum;
  const names = [...new Set(strikes.map(({ name }) => name))].sort();
  const rows = names.map((name) => [name, strikes.filter((strike) => strike.name === name)]);
  const faults = Object.fromEntries(rows.map(([name, some]) => [name, timesOf(some, withinMs)]));
  const status = breaches.length > 0 ? 1 : 0;
  if (json) {
    console.log(JSON.stringify({ ...sum, faults }));
    return status;
  }
  const loads = strikes.map(({ load }) => load);
  const checks = [...CHECKS, ...parts.flatMap((part) => part.checks ?? [])];
  const count = (check) => [check, breaches.filter((breach) => breach.check === check).length];
  console.table(levels ?? { ...faults, all: timesOf(strikes, withinMs) });
  console.log(`Seed ${seeds.join(", ")}; ${Math.round(seconds)} s, ${availableParallelism()} cores`);
  if (parts.length > 0) console.log(`With: ${parts.map(({ name }) => name).join(", ")}`);
  if (!levels) console.log(`Load: median ${percentile(loads, 50).toFixed(1)}, worst ${Math.max(...loads).toFixed(1)}`);
  console.log(`Asked: ${listed(counts)}`);
  console.log(`Receipts: ${listed(receipts)}`);
  console.log(`Turned down: ${listed(refusals)}`);
  console.log(`Breaches: ${listed(Object.fromEntries(checks.map(count)))}`);
  return status;
}
