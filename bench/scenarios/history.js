// Generates 1 GB and then 10 GB (or `BENCH_HISTORY_GB`) of coding turns in the five formats, some 1,750 conversations
// a gigabyte. Builds the index, and alternates 15 searches of each sort with `node -e 0`. Needs ripgrep, which counts
// at its best of three.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost, timesBaseline } from "../report.js";
import { RADAR } from "../rig/installation.js";
import { readProc } from "../rig/processes.js";
import { Transcripts } from "../rig/transcripts.js";

const SIZES = (process.env.BENCH_HISTORY_GB ?? "1 10").split(/[ ,]+/).map(Number);
const FOLDERS = [".claude", ".codex", ".gemini", ".local/share/opencode", ".pi"];
const RUNS = 15;
const RIPGREP_RUNS = 3;

function timed(run) {
  const startedAt = performance.now();
  run();
  return performance.now() - startedAt;
}

/** The first search, with the most memory that its indexer had. */
async function build({ node, env }) {
  const startedAt = performance.now();
  const command = spawn(node, [RADAR, "history", "search", "the"], { env, stdio: "ignore" });
  let peakKb = 0;
  const timer = setInterval(() => {
    const indexer = readProc(`${command.pid}/task/${command.pid}/children`).trim();
    peakKb = Math.max(peakKb, Number(/^VmHWM:\s+(\d+)/m.exec(readProc(`${indexer}/status`))?.[1] ?? 0));
  }, 20);
  const [status] = await once(command, "exit");
  clearInterval(timer);
  if (status !== 0 || peakKb === 0) throw new Error("The index was not built by an indexer.");
  return { ms: performance.now() - startedAt, megabytes: (peakKb * 1024) / 1e6 };
}

async function atSize(installation, gigabytes) {
  const folders = FOLDERS.map((folder) => join(installation.home, folder));
  const index = join(installation.env.XDG_STATE_HOME, "agent-radar", "history.db");
  const { conversations } = new Transcripts(installation.home).fill(gigabytes * 1e9);
  const bytes = conversations.reduce((sum, one) => sum + one.bytes, 0);
  const built = await build(installation);
  const indexBytes = statSync(index).size;

  function search(text, expected) {
    const found = JSON.parse(installation.radar("history", "search", text, "--json")).conversations;
    if (expected ? found[0]?.id !== expected.id : found.length === 0) throw new Error(`${text} was not found.`);
  }
  const times = { rare: [], common: [], fresh: [], bare: [], ripgrep: [] };
  for (let run = 0; run < RUNS; run++) {
    const one = conversations[Math.floor((run / RUNS) * conversations.length)];
    times.rare.push(timed(() => search(one.word, one)));
    times.common.push(timed(() => search("test")));
    times.bare.push(timed(() => installation.run(installation.node, ["-e", "0"])));
    one.say(`fresh${run}x`);
    times.fresh.push(timed(() => search(`fresh${run}x`, one)));
    const ripgrep = () => installation.run("rg", ["-uuu", "-ilF", one.word, ...folders]);
    if (run < RIPGREP_RUNS) times.ripgrep.push(timed(ripgrep));
  }
  rmSync(conversations[0].path);
  const scrubMs = timed(() => search("test"));
  for (const path of [...folders, index]) rmSync(path, { recursive: true });

  const bare = { name: "`node -e 0`", value: percentile(times.bare, 50) };
  const ripgrep = { name: "ripgrep", value: Math.min(...times.ripgrep) };
  const median = (what, values, baseline, budget) => ({
    measure: `${what}, median`,
    ...ranked(values, 50),
    unit: "ms",
    baseline,
    budget,
  });
  const whole = { name: "transcripts", value: bytes / 1e6 };
  return [
    median("search for a rare word", times.rare, ripgrep, timesBaseline(1)),
    median("search for a rare word", times.rare, bare, timesBaseline(3)),
    median("search for a word that all have", times.common, bare, timesBaseline(3)),
    median("search after a new turn", times.fresh, bare),
    { measure: "search after a deletion", value: scrubMs, unit: "ms" },
    { measure: "first search", value: built.ms, unit: "ms" },
    { measure: "the indexer's peak memory", value: built.megabytes, unit: "MB", budget: atMost(150) },
    { measure: "size of the index", value: indexBytes / 1e6, unit: "MB", baseline: whole, budget: timesBaseline(0.1) },
  ].map((row) => ({
    ...row,
    measure: `History of ${gigabytes} GB (${conversations.length} conversations): ${row.measure}`,
  }));
}

export async function history(installation) {
  installation.radar("daemon", "start");
  const rows = [];
  for (const gigabytes of SIZES) rows.push(...(await atSize(installation, gigabytes)));
  return rows;
}
