// npm run fuzz: see docs/testing.md. Each target runs in a worker, so that one that hangs can be reported and ended.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { Site } from "./site.js";

const ROOT = join(import.meta.dirname, "..");
const TARGETS = readdirSync(join(ROOT, "fuzz/targets")).map((file) => file.replace(".ts", ""));
const NEEDS_DAEMON = ["socket", "web"];
const USAGE = `Usage: npm run fuzz -- [${TARGETS.join(" | ")}]... [--minutes N] [--seed N] [--case N]`;
// A busy machine stretches the clock, so a loop is told by the processor time that it takes.
const HANG = { cpuMs: 15_000, wallMs: 300_000 };

function readOptions() {
  const options = { minutes: { type: "string" }, seed: { type: "string" }, case: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !TARGETS.includes(name));
  if (unknown) throw new Error(`There is no target "${unknown}".`);
  for (const [name, value] of Object.entries(values))
    if (!(name === "minutes" ? /^\d+(\.\d+)?$/ : /^\d+$/).test(value))
      throw new Error(`--${name} takes a number, not "${value}".`);
  const [minutes, seed, only] = [values.minutes ?? 1, values.seed ?? 1, values.case ?? -1].map(Number);
  return { targets: positionals.length > 0 ? positionals : TARGETS, minutes, seed, only: only < 0 ? null : only };
}

/** Targets import the TypeScript source, and the recordings' descriptions without their matchers. */
async function bundle(target, folder) {
  const outfile = join(folder, `${target}.mjs`);
  const contents = `import { work } from "./worker.ts"; import target from "./targets/${target}.ts"; await work(target);`;
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    ...{ outfile, bundle: true, format: "esm", platform: "node", packages: "external" },
    alias: { vitest: "./fuzz/no-matchers.js" },
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    absWorkingDir: ROOT,
  });
  return outfile;
}

/** Runs cases from `from` until the time is up, or one hangs. Returns the last one begun. */
function runWorker(file, data, found) {
  const current = new Int32Array(new SharedArrayBuffer(4)).fill(data.from);
  const worker = new Worker(file, {
    workerData: { ...data, current },
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  let last = {};
  const watchdog = setInterval(() => {
    if (last.at !== current[0]) last = { at: current[0], cpuMs: cpuMs(), wallMs: Date.now() };
    if (cpuMs() - last.cpuMs < HANG.cpuMs && Date.now() - last.wallMs < HANG.wallMs) return;
    found({ at: current[0], what: "it hangs" });
    clearInterval(watchdog);
    void worker.terminate();
  }, 250);
  return new Promise((resolve) => {
    let tally = null;
    worker.on("message", (message) => {
      if (message.tally) tally = message.tally;
      else found(message);
    });
    worker.on("error", (error) => {
      found({ at: current[0], what: `it crashed: ${error.stack}` });
      tally = {};
    });
    worker.on("exit", () => {
      clearInterval(watchdog);
      resolve({ at: current[0], tally });
    });
  });
}

async function fuzz(target, { minutes, seed, only }, folder) {
  const file = await bundle(target, folder);
  const findings = new Map();
  const found = ({ at, what }) => {
    const key = what.replace(/\d+/g, "").slice(0, 200);
    if (!findings.has(key)) console.log(`${target}: ${what}\n  npm run fuzz -- ${target} --seed ${seed} --case ${at}`);
    findings.set(key, (findings.get(key) ?? 0) + 1);
  };
  const site = new Site();
  const interrupt = () => {
    site.dispose();
    rmSync(folder, { recursive: true, force: true });
    process.exit(130);
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    if (NEEDS_DAEMON.includes(target)) await site.start(target === "web");
    const data = { root: ROOT, site: site.facts, seed, only, until: Date.now() + minutes * 60_000 };
    let end = { at: (only ?? 0) - 1 };
    do end = await runWorker(file, { ...data, from: end.at + 1 }, found);
    while (!end.tally && only === null && Date.now() < data.until);
    for (const what of site.faults()) found({ at: end.at, what });
    const counts = Object.entries(end.tally ?? {}).map(([name, count]) => `${name} ${count}`);
    const cases = only === null ? end.at + 1 : 1;
    console.log(`${target}: ${cases} cases, seed ${seed}, ${findings.size} findings (${counts.sort().join(", ")})`);
    return findings.size;
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    site.dispose();
  }
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
mkdirSync(join(ROOT, ".cache"), { recursive: true });
const folder = mkdtempSync(join(ROOT, ".cache/fuzz-"));
try {
  for (const target of options.targets) if ((await fuzz(target, options, folder)) > 0) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
