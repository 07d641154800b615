// npm run chaos: see docs/faults.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { parseArgs } from "node:util";
import { campaign, Trial } from "./campaign.js";
import { chooseParts } from "./parts.js";
import { report, summaryOf } from "./report.js";
import { chooseSabotages, prove } from "./sabotage.js";
import { Site } from "./site.js";
import { soak } from "./soak.js";
import { PATIENCE_MS } from "./states.js";

const USAGE = `Usage: npm run chaos -- [--long | --soak MINUTES | --prove [NAME…]] [--with PART,…|all] [--seed N]
         [--faults N] [--prompts N] [--jobs N] [--pace MS] [--hold MS]
         [--only PATTERN] [--within MS] [--verbose] [--keep] [--json]`;
const SHORT = { faults: 15, prompts: 0, holdMs: 120, longHolds: 0, paceMs: 400 };
const LONG = { faults: 500, prompts: 5000, holdMs: 700, longHolds: 0.03, paceMs: 100 };

function readOptions() {
  const kinds = {
    boolean: "long prove verbose keep json help",
    string: "soak seed faults prompts only within with jobs pace hold",
  };
  const entries = Object.entries(kinds).flatMap(([type, names]) => names.split(" ").map((name) => [name, { type }]));
  const { values, positionals } = parseArgs({ options: Object.fromEntries(entries), allowPositionals: true });
  if (positionals.length > 0 && !values.prove) throw new Error(`"${positionals[0]}" is not an option.`);
  const parts = chooseParts(values.with?.split(",") ?? []);
  const named = positionals.flatMap((names) => names.split(","));
  const number = (name, otherwise) => {
    if (values[name] === undefined) return otherwise;
    if (!/^\d+(\.\d+)?$/.test(values[name])) throw new Error(`--${name} takes a number, not "${values[name]}".`);
    return Number(values[name]);
  };
  const size = values.long || values.soak ? LONG : SHORT;
  const jobs = number("jobs", 1);
  if (!Number.isInteger(jobs) || jobs < 1) throw new Error("--jobs takes a whole number, from 1.");
  if (jobs > 1 && (values.prove || values.soak)) throw new Error("--jobs does not go with --prove or --soak.");
  return {
    ...values,
    ...size,
    parts,
    sabotages: values.prove ? chooseSabotages(named, parts) : [],
    jobs,
    holdMs: Math.max(20, number("hold", size.holdMs)),
    paceMs: number("pace", size.paceMs),
    seed: number("seed", 1),
    faults: number("faults", size.faults),
    prompts: number("prompts", values.faults ? 0 : size.prompts),
    withinMs: number("within", 2000),
    soakMinutes: number("soak", 0),
    // A machine that is allowed to be slow has longer, too, before late counts as untrue.
    patienceMs: Math.max(PATIENCE_MS, 2 * number("within", 0)),
    only: new RegExp(values.only ?? ""),
  };
}

/** `spoil` may change the installation's copy of Radar. */
async function runTrial(options, spoil = () => {}) {
  const site = new Site();
  const trial = new Trial(site, options);
  const began = performance.now();
  const interrupt = () => process.exit(site.dispose() ?? 130);
  process.once("SIGINT", interrupt);
  try {
    site.prepare({ clock: !options.soakMinutes });
    spoil(site);
    await trial.begin();
    const found = options.soakMinutes ? { levels: await soak(trial) } : { strikes: await campaign(trial) };
    if (!trial.isProven) await trial.end();
    return { ...found, trial, seconds: (performance.now() - began) / 1000 };
  } finally {
    process.off("SIGINT", interrupt);
    trial.workload.stop();
    await trial.tell("stop");
    trial.ledger.lives.isOver = true;
    site.close();
    site.dispose(options);
    if (options.keep) console.error(`The installation is kept in ${site.home}`);
  }
}

/**
 * With mounts and pids of its own, it can fill no disk and signal no process but its own, and all of them end with it.
 * The shell is the first process, and reaps the orphans.
 */
async function runInNamespaces({ parts, sabotages }, more = [], output = "inherit") {
  const used = [...parts, ...sabotages.flatMap((sabotage) => sabotage.parts)];
  const namespaces = ["--map-root-user", "--mount", "--pid", "--mount-proc", "--kill-child"];
  namespaces.push(...new Set(used.flatMap((part) => part.namespaces ?? [])));
  const inside = ["/bin/sh", "-c", '"$@"; exit', "sh", process.execPath, ...process.argv.slice(1), ...more];
  const env = { PATH: process.env.PATH, CHAOS_INSIDE: "1" };
  for (const name of used.flatMap((part) => part.variables ?? [])) env[name] = process.env[name];
  const child = spawn("unshare", [...namespaces, ...inside], { env, stdio: ["inherit", output, "inherit"] });
  const printed = child.stdout?.toArray();
  const [status] = await once(child, "close").catch(() => {
    throw new Error("The campaign needs Linux, with unshare and prlimit from util-linux.");
  });
  return { status: status ?? 1, printed: (await printed)?.join("") };
}

/** A campaign for each seed from `--seed` on, side by side, with the faults and prompts shared out. */
async function runJobs(options) {
  const { jobs, seed, faults, prompts } = options;
  const shares = ["--faults", `${Math.ceil(faults / jobs)}`, "--prompts", `${Math.ceil(prompts / jobs)}`];
  const runJob = async (_, index) => {
    const own = ["--seed", `${seed + index}`, "--jobs", "1", "--json", ...shares];
    const { printed } = await runInNamespaces(options, own, "pipe");
    if (!printed) console.error(`The campaign with seed ${seed + index} did not finish, and is not in this report.`);
    return printed ? JSON.parse(printed) : [];
  };
  const summaries = (await Promise.all(Array.from({ length: jobs }, runJob))).flat();
  const status = summaries.length > 0 ? report(summaries, options) : 2;
  return summaries.length < jobs ? 2 : status;
}

async function main() {
  const options = readOptions();
  if (options.help) return console.log(USAGE) ?? 0;
  if (options.jobs > 1) return runJobs(options);
  if (!process.env.CHAOS_INSIDE || process.ppid !== 1) return (await runInNamespaces(options)).status;
  return options.prove ? prove(options, runTrial) : report([summaryOf(await runTrial(options), options)], options);
}

const status = await main().catch((error) => console.error(`${error.message}\n${USAGE}`) ?? 2);
// A long report does not fit in a pipe at once.
process.stdout.write("", () => process.exit(status));
