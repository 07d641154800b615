// Faults one after another under the workload, with every check after each.
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FAULTS } from "./faults.js";
import { Leaks } from "./leaks.js";
import { Ledger } from "./ledger.js";
import { isAlive } from "./processes.js";
import { randomStream } from "./random.js";
import { stirSitters, untilTrue } from "./states.js";
import { SITTERS, Workload } from "./workload.js";

/** Longer than Radar waits for tmux, or for a prompt to show. */
const LONG_HOLD_MS = 6000;
const LEAK_GRACE_MS = 45_000;
/** About as long as a prompt takes to go in. */
const BURST_LEAD_MS = 80;

/** The workload and the checks, for a campaign or a soak. */
export class Trial {
  /** How many faults hold at a time. */
  atOnce = 1;
  #daemon;

  constructor(site, options) {
    this.site = site;
    this.options = options;
    this.ledger = new Ledger(site);
    this.workload = new Workload(site, this.ledger, options);
    this.leaks = new Leaks(site, this.ledger, (what) => this.parts.some((part) => part.explains?.(what)));
    this.parts = options.parts.map(({ default: Part = Object }) => new Part(this));
    this.faults = { ...FAULTS };
    for (const [index, { faults = {} }] of options.parts.entries())
      for (const [name, strike] of Object.entries(faults))
        this.faults[name] = (scene) => strike({ ...scene, part: this.parts[index] });
  }

  /** Calls a method of each part that has it. */
  tell(method, ...args) {
    return Promise.all(this.parts.map((part) => part[method]?.(...args)));
  }

  /** The check that a sabotage is to trip has failed. */
  get isProven() {
    return this.ledger.breaches.some(({ check }) => check === this.options.until);
  }

  async begin() {
    for (const part of this.parts) await part.prepare?.();
    if ((await this.site.startDaemon()) !== 0)
      throw new Error(`The daemon did not start: ${readFileSync(join(this.site.home, "start.log"), "utf8")}`);
    this.#daemon = this.site.daemon().pid;
    this.site.openDashboard();
    await this.workload.start();
    await this.tell("start");
  }

  /** Returns how long the states took to be true. */
  async check() {
    const { site, ledger, workload, leaks, options } = this;
    const tookMs = await untilTrue(site, ledger, options.patienceMs, (row) =>
      this.parts.some((part) => part.judges?.(row)),
    );
    if (!isAlive(this.#daemon) && !ledger.dismissed.has(this.#daemon))
      ledger.breach("died", `the daemon (pid ${this.#daemon}) ended by itself`);
    this.#daemon = site.daemon()?.pid;
    const asking = ledger.lives.update().filter(({ doing }) => doing === "blocked");
    const names = asking.map(({ agent }) => ledger.nameOf(agent)).filter((name) => name in SITTERS);
    await Promise.all(names.map((name) => workload.prompt(name, "not for a dialog", { if_busy: "refuse" })));
    await Promise.all([ledger.checkReceipts(), leaks.check(LEAK_GRACE_MS), this.tell("check")]);
    ledger.checkAgents();
    return tookMs;
  }

  /** With no more work and no fault, every prompt must get its last receipt, and everything in passing must go. */
  async end() {
    const { ledger, workload, leaks, options } = this;
    ledger.context = "the end";
    await Promise.all([workload.windDown(), this.tell("windDown")]);
    await this.tell("end");
    const deadline = performance.now() + 2 * options.patienceMs;
    const isLate = () => performance.now() > deadline;
    for (await ledger.checkReceipts(); ledger.unsettled.length > 0 && !isLate(); await ledger.checkReceipts())
      await sleep(100);
    for (const id of ledger.unsettled) ledger.breach("vanished", `${id} was acknowledged, and never ended`);
    while ((await leaks.check(isLate() ? 0 : LEAK_GRACE_MS, true)) > 0) await sleep(100);
    workload.stop();
    ledger.checkAgents();
  }
}

/** Every kind once, in a seeded order, and then again. */
function* deck(names, random) {
  for (;;) yield* random.shuffle(names);
}

export async function campaign(trial) {
  const { site, ledger, options } = trial;
  const { seed, faults, prompts, only, longHolds, withinMs, verbose } = options;
  const [dealer, stirrer] = [randomStream(seed, "deck"), randomStream(seed, "sitters")];
  const names = Object.keys(trial.faults).filter((name) => only.test(name));
  if (names.length === 0) throw new Error(`--only matches none of: ${Object.keys(trial.faults).join(", ")}.`);
  const strikes = [];
  const scene = { site, ledger };
  if (names.length < trial.atOnce) throw new Error("--only must match two faults, for them to strike at once.");
  for (const first of deck(names, dealer)) {
    if (strikes.length >= faults && ledger.prompts.size >= prompts) break;
    if (trial.isProven) break;
    const random = randomStream(seed, `fault ${strikes.length}`);
    const holdMs = random.chance(longHolds) ? LONG_HOLD_MS : random.between(20, options.holdMs);
    const others = names.filter((name) => name !== first);
    const together = [first, ...(trial.atOnce > 1 ? random.shuffle(others).slice(0, trial.atOnce - 1) : [])];
    const name = together.join(" + ");
    ledger.context = `fault ${strikes.length + 1}, ${name}, ${holdMs} ms`;
    let stirred;
    const hold = async () => {
      stirred = Promise.all([stirSitters(site, ledger, stirrer), trial.tell("during", { ...scene, random })]);
      await sleep(holdMs);
    };
    if (verbose) console.error(`${new Date().toISOString().slice(11, 23)} ${ledger.context}`);
    // The second strikes a moment into the first, and is lifted a moment before it.
    const moment = () => sleep(random.between(0, options.holdMs / 4));
    const within = (rest) =>
      moment()
        .then(() => strike(rest))
        .then(moment);
    const strike = ([next, ...rest]) =>
      trial.faults[next]({ ...scene, random, hold: rest.length > 0 ? () => within(rest) : hold });
    if (options.pace) {
      trial.workload.burst(randomStream(seed, `burst ${strikes.length}`));
      await sleep(random.between(0, BURST_LEAD_MS));
    }
    await strike(together);
    // Its start came under the other fault, and may have been refused.
    if (together.indexOf("kill daemon") > 0) void site.startDaemon();
    await stirred;
    const tookMs = await trial.check();
    const [load] = loadavg();
    for (const one of together) strikes.push({ name: one, tookMs, load });
    if (tookMs > withinMs)
      ledger.breach("late", `${Math.round(tookMs)} ms, at a load of ${load.toFixed(1)}: ${ledger.longestWrong}`);
    await sleep(random.between(0, options.holdMs));
  }
  return strikes;
}
