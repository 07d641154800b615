// Generates 1 GB of transcripts of all five kinds. Three times over, it runs `ccusage daily`, `radar usage` with no
// ledger, and five more after one turn each, and checks every total.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { percentile, ranked } from "../measure/percentile.js";
import { timesBaseline } from "../report.js";
import { ccusage, OFFLINE } from "../rig/peers.js";
import { Transcripts } from "../rig/transcripts.js";

const GIGABYTES = Number(process.env.BENCH_USAGE_GB ?? 1);
const ROUNDS = 3;
const WARM_RUNS = 5;

function timed(times, run) {
  const startedAt = performance.now();
  const result = run();
  times.push(performance.now() - startedAt);
  return result;
}

export async function usage(installation) {
  const transcripts = new Transcripts(installation.home).fill(GIGABYTES * 1e9);
  const { conversations, totals } = transcripts;
  const ledger = join(installation.env.XDG_STATE_HOME, "agent-radar", "usage.db");
  const peer = [...OFFLINE.slice(1), installation.node, ccusage(), "daily", "--json", "--offline"];
  const times = { first: [], warm: [], peer: [] };

  function count(kept) {
    const { total } = JSON.parse(timed(kept, () => installation.radar("usage", "--json"))).usage;
    for (const [ours, written] of Object.entries({ input: "input", cache_read: "cached", output: "output" })) {
      const expected = Object.values(totals).reduce((sum, kind) => sum + kind[written], 0);
      if (total[ours] !== expected) throw new Error(`radar usage gave ${total[ours]} for ${ours}, not ${expected}.`);
    }
    return total;
  }

  installation.radar("daemon", "start");
  for (let round = 0; round < ROUNDS; round++) {
    const theirs = JSON.parse(timed(times.peer, () => installation.run(OFFLINE[0], peer))).totals;
    for (const part of ["", "-wal", "-shm"]) rmSync(ledger + part, { force: true });
    const { input } = count(times.first);
    if (round === 0) console.error(`  input tokens: Radar ${input}, ccusage ${theirs.inputTokens}`);
    for (let run = 0; run < WARM_RUNS; run++) {
      conversations[(round * 997 + run * 331) % conversations.length].say();
      count(times.warm);
    }
  }
  const baseline = { name: "ccusage", value: percentile(times.peer, 50) };
  const row = (measure, kept, factor) => ({
    measure: `\`radar usage\`, ${GIGABYTES} GB, ${measure}, median`,
    ...ranked(kept, 50),
    unit: "ms",
    baseline,
    budget: timesBaseline(factor),
  });
  return [row("first use", times.first, 3), row("after one more turn", times.warm, 0.2)];
}
