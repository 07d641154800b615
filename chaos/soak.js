// The workload with no fault, for a long time: whatever Radar holds must level off.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readProc } from "../bench/rig/processes.js";
import { randomStream } from "./random.js";
import { stirSitters } from "./states.js";

const SAMPLE_MS = 5000;
const SIXTHS = [0, 1, 2, 3, 4, 5];
/** From the fourth sixth to the last, a measure may grow by this share, and this much more. */
const LEVEL = { share: 0.05, slack: 1 };

const megabytes = (pid) => Number(/^RssAnon:\s+(\d+)/m.exec(readProc(`${pid}/status`))?.[1]) / 1000;
const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function sample(site, [daemon, dashboard, tmux]) {
  const size = (name) => (statSync(join(site.state, name), { throwIfNoEntry: false })?.size ?? 0) / 1e6;
  return {
    "daemon, MB": megabytes(daemon),
    "dashboard, MB": megabytes(dashboard),
    "tmux, MB": megabytes(tmux),
    "daemon, descriptors": descriptors(daemon),
    "dashboard, descriptors": descriptors(dashboard),
    "tmux, descriptors": descriptors(tmux),
    "store, MB": size("radar.db") + size("radar.db-wal"),
  };
}

/** Returns the median of each measure in each sixth of the time. */
export async function soak(trial) {
  const { site, ledger, options } = trial;
  const random = randomStream(options.seed, "sitters");
  const pids = ["daemon", "dashboard", "tmux"].map((part) => site.playing(part)[0]);
  const [began, durationMs] = [performance.now(), options.soakMinutes * 60_000];
  const samples = SIXTHS.map(() => []);
  ledger.context = "the soak";
  for (let elapsed = 0; elapsed < durationMs; elapsed = performance.now() - began) {
    const taken = sample(site, pids);
    samples[Math.floor((6 * elapsed) / durationMs)].push(taken);
    if (options.verbose) console.error(Math.round(elapsed / 1000), ledger.prompts.size, Object.values(taken).join(" "));
    await stirSitters(site, ledger, random);
    await Promise.all([trial.check(), sleep(Math.min(SAMPLE_MS, durationMs / 24))]);
  }
  const levels = Object.keys(samples[0][0]).map((name) => [
    name,
    samples.map((sixth) => median(sixth.map((one) => one[name]))),
  ]);
  for (const [name, [, , , from, , to]] of levels)
    if (to > from * (1 + LEVEL.share) + LEVEL.slack)
      ledger.breach("leaked", `${name} still grows, from ${from} to ${to}`);
  return Object.fromEntries(levels);
}
