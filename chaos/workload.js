// What is in flight while the faults strike: prompts, launches, restarts and Runs, and a person who tidies up.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WITNESSES } from "../bench/rig/scripted.js";
import { randomStream } from "./random.js";
import { HARNESS } from "./site.js";

const WORKERS = { "work-all": WITNESSES.all, "work-hooks": WITNESSES.hooks, "work-screen": WITNESSES.screen };
/** They get no work from Radar, so their state stands still long enough to be judged. */
export const SITTERS = { "sit-all": WITNESSES.all, "sit-hooks": WITNESSES.hooks, "sit-screen": WITNESSES.screen };
const PROMPTED = [...Object.keys(WORKERS), HARNESS];
const TARGET = 'goal = "Say so"\nagent = "claude"\nrounds = 1\n[[check]]\nrun = "true"\n';
const JOB = /^job\d/;
const RUN_MS = 90_000;
const RUN_ENDS = ["passed", "failed", "needs_review", "cancelled"];

const hasEnded = ({ state }) => state === "exited" || state === "lost";

export class Workload {
  counts = { launches: 0, restarts: 0, runs: 0, "runs checked": 0 };
  /** Requests that Radar turned down, by method and code. */
  refusals = {};
  #site;
  #ledger;
  #seed;
  #paceMs;
  #loops = [];
  #bursts = null;
  #tending = null;
  #going = true;
  #stopped = false;
  #busy = new Set();
  #agents = [];
  /** The parts' agents, by name. */
  #kept = new Map();

  constructor(site, ledger, { seed, paceMs }) {
    this.#site = site;
    this.#ledger = ledger;
    this.#seed = seed;
    this.#paceMs = paceMs;
  }

  async start() {
    const launches = Object.entries({ ...WORKERS, ...SITTERS }).map(([name, witnesses]) =>
      this.#launch(name, witnesses),
    );
    await Promise.all(launches);
    await Promise.all(
      [...PROMPTED, ...Object.keys(SITTERS)].map((agent) => this.attempt("radar.agent.ready", { agent })),
    );
    await this.#look();
    for (const name of PROMPTED) this.repeat(name, this.#paceMs, (random) => this.#feed(name, random));
    this.repeat("visitors", 1500, (random) => this.#visit(random));
    this.repeat("restarts", 3000, (random) => this.#restart(random.pick(PROMPTED)));
    this.repeat("runs", 3000, () => this.#run());
    this.#tending = setInterval(() => this.#alone("look", () => this.#tend()), 200);
  }

  /** Launches an agent for a part, and starts it again whenever it ends. `clears`: a draft in a prompt's way is erased. */
  async keep(name, witnesses, { clears = true } = {}) {
    this.#kept.set(name, { witnesses, clears });
    await this.#launch(name, witnesses);
    await this.attempt("radar.agent.ready", { agent: name });
    await this.#look();
  }

  /** Takes the step again and again until the work winds down, with about `restMs` between, or the pace if that is more. */
  repeat(name, restMs, step) {
    this.#loops.push(this.#repeat(name, Math.max(restMs, this.#paceMs), step));
  }

  /** A prompt for each worker, so that however slow the pace, a fault that follows at once meets some on their way in. */
  burst(random) {
    this.#bursts = Promise.all([this.#bursts, ...PROMPTED.map((name) => this.#feed(name, random))]).then(() => {});
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
    return this.counts[what];
  }

  async rowOf(name) {
    return (await this.attempt("radar.agent.get", { agent: name }))?.agent;
  }

  lifeOf(name) {
    return this.#ledger.lives.update().find(({ agent }) => agent === this.#ledger.ids.get(name));
  }

  /** Excuses the end of any process that the agent has until `request` settles. A fault may replace it meanwhile. */
  async excusing(name, request) {
    const { lives, ids } = this.#ledger;
    const excuse = (life) => life.agent === ids.get(name) && Object.assign(life, { excused: true });
    for (const life of lives.update()) excuse(life);
    lives.watchers.push(excuse);
    const result = await request();
    lives.update();
    lives.watchers.splice(lives.watchers.indexOf(excuse), 1);
    return result;
  }

  /** No new work. What is queued is still helped along. */
  async windDown() {
    this.#going = false;
    await Promise.all([...this.#loops, this.#bursts]);
  }

  stop() {
    this.#going = false;
    this.#stopped = true;
    clearInterval(this.#tending);
  }

  async prompt(name, body, params = {}) {
    const prompt = this.#ledger.compose(name, body);
    const result = await this.attempt("radar.agent.prompt", { agent: name, text: prompt.text, ...params }, prompt.id);
    if (result) this.#ledger.acknowledged(prompt.id, prompt);
    return prompt;
  }

  async #repeat(name, restMs, step) {
    const random = randomStream(this.#seed, name);
    while (this.#going) {
      try {
        await step(random);
      } catch (error) {
        // A step that is still under way finds its installation gone.
        if (!this.#stopped) throw error;
      }
      const until = Date.now() + random.between(0, 2 * restMs);
      do await sleep(Math.min(50, Math.max(0, until - Date.now())));
      while (this.#going && Date.now() < until);
    }
  }

  /** Null if Radar says no, which under a fault it may. Saying nothing is a breach. */
  async attempt(method, params, id) {
    try {
      return await this.#site.call(method, params, id);
    } catch (error) {
      const [code] = error.message.split(":", 1);
      if (code === "unanswered") this.#ledger.breach("vanished", error.message);
      const key = `${method.replace("radar.", "")} ${code}`;
      this.refusals[key] = (this.refusals[key] ?? 0) + 1;
      return null;
    }
  }

  async change(method, params, id = randomUUID()) {
    const result = await this.attempt(method, params, id);
    if (result) this.#ledger.acknowledged(id);
    return result;
  }

  #alone(key, job) {
    if (this.#busy.has(key)) return;
    this.#busy.add(key);
    return job().finally(() => this.#busy.delete(key));
  }

  #envOf(name) {
    const witnesses = WORKERS[name] ?? SITTERS[name] ?? this.#kept.get(name)?.witnesses ?? WITNESSES.all;
    return { ...this.#site.env, SCRIPTED_WITNESSES: witnesses };
  }

  #launch(name, witnesses, more = {}, id = undefined) {
    const env = { ...this.#site.env, SCRIPTED_WITNESSES: witnesses };
    return this.change("radar.agent.launch", { kind: "claude", name, cwd: this.#site.project, env, ...more }, id);
  }

  async #look() {
    this.#agents = (await this.attempt("radar.snapshot"))?.agents ?? [];
    for (const { name, id } of this.#agents) this.#ledger.ids.set(name, id);
    return this.#agents;
  }

  async #feed(name, random) {
    const lines = random.chance(0.15) ? random.between(2, 12) : 1;
    const words = Array.from({ length: lines }, () => "some words ".repeat(random.between(1, 6)).trim()).join("\n");
    const turn = random.chance(0.04) ? "[shell]" : random.chance(0.2) ? `[work ${random.between(20, 250)}]` : "[plain]";
    if (this.#agents.find((agent) => agent.name === name)?.queued > 3) return void (await sleep(100));
    await this.prompt(name, `${turn} ${words}`);
  }

  async #visit(random) {
    const name = `visitor-${++this.counts.launches}`;
    const prompt = this.#ledger.compose(name, "hello");
    const id = `launch-${name}`;
    const witnesses = random.pick(Object.values(WITNESSES));
    if (await this.#launch(name, witnesses, { prompt: prompt.text }, id)) {
      this.#ledger.acknowledged(`${id}.prompt`, prompt);
      await this.attempt("radar.agent.wait", { agent: name, delivery: `${id}.prompt`, timeout_ms: 3000 });
    }
    await this.dismiss((agent) => agent.name === name);
  }

  async dismiss(isMeant) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const left = (await this.#look()).filter(isMeant);
      if (left.length === 0) return;
      if (attempt > 0) await sleep(300);
      for (const { id } of left) {
        this.#ledger.dismissed.add(id);
        if (await this.change("radar.agent.stop", { agent: id }))
          await this.change("radar.agent.forget", { agent: id });
      }
    }
  }

  #restart(name) {
    return this.#alone(name, async () => {
      const { agent } = (await this.attempt("radar.agent.get", { agent: name })) ?? {};
      const life = this.#ledger.lives.update().find(({ pid }) => pid === agent?.pid);
      if (!life) return;
      this.counts.restarts++;
      const params = { agent: name, env: this.#envOf(name), fresh: !agent.session_id };
      await this.excusing(name, () => this.change("radar.agent.restart", params));
    });
  }

  async #run() {
    const { project: cwd, env } = this.#site;
    const name = `job${++this.counts.runs}`;
    const started = await this.change("radar.run.start", {
      target: TARGET,
      file: join(cwd, `${name}.toml`),
      cwd,
      env,
    });
    const isItsAgent = (agent) => agent.name.startsWith(name) && !/\d/.test(agent.name[name.length] ?? "");
    let run = started?.run;
    for (const until = Date.now() + RUN_MS; run && !RUN_ENDS.includes(run.state) && Date.now() < until; ) {
      run = (await this.attempt("radar.run.wait", { run: run.id, timeout_ms: 1000 }))?.run;
      if (!run) this.#ledger.breach("vanished", `the Run ${name} was acknowledged, and cannot be found`);
    }
    if (run && !RUN_ENDS.includes(run.state))
      this.#ledger.breach("vanished", `the Run ${name} stays at: ${run.progress}`);
    if (run?.attempts[0].rounds.length > 0) this.counts["runs checked"]++;
    await this.clearAway(({ name }) => JOB.test(name), isItsAgent);
  }

  /** Ends and forgets these Runs, with their agents and worktrees. */
  async clearAway(isMeant, isItsAgent = isMeant) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const runs = (await this.attempt("radar.run.list"))?.runs.filter(isMeant) ?? [];
      for (const { id, state } of runs)
        await this.change(RUN_ENDS.includes(state) ? "radar.run.forget" : "radar.run.cancel", { run: id });
      await this.dismiss(isItsAgent);
      const worktrees = (await this.attempt("radar.worktree.list"))?.worktrees.filter(isMeant) ?? [];
      for (const { name } of worktrees) await this.change("radar.worktree.remove", { name, force: true });
      if (runs.length + worktrees.length === 0) return;
      await sleep(100);
    }
  }

  /** Starts what has ended, answers dialogs, and clears what an unconfirmed prompt left in a box. */
  async #tend() {
    const agents = await this.#look();
    const { operations = [] } = (await this.attempt("radar.op.list", { unfinished: true })) ?? {};
    for (const agent of agents) {
      const { name, session_id, dialog, harness } = agent;
      const isWorker = PROMPTED.includes(name);
      const isHeld = operations.some(({ target, delivery }) => target === name && delivery?.reason === "draft");
      const act = (method, params) => void this.#alone(name, () => this.change(method, { agent: name, ...params }));
      const kept = this.#kept.get(name);
      const isWanted = isWorker || kept || name in SITTERS || (JOB.test(name) && !this.#ledger.dismissed.has(agent.id));
      if (agent.reason === "wake") act("radar.agent.wake", { env: this.#envOf(name) });
      else if (hasEnded(agent) && isWanted && !(harness && agent.supervision === "starting"))
        act("radar.agent.start", { env: this.#envOf(name), fresh: !session_id });
      else if (dialog && isWorker) act("radar.agent.answer", { choice: "1", dialog: dialog.id });
      else if (isHeld && kept?.clears !== false) act("radar.agent.send_keys", { keys: ["C-u"] });
    }
  }
}
