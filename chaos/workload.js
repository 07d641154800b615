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
  #tending = null;
  #going = true;
  #busy = new Set();
  #agents = [];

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
    await Promise.all([...PROMPTED, ...Object.keys(SITTERS)].map((agent) => this.#try("radar.agent.ready", { agent })));
    await this.#look();
    this.#loops = [
      ...PROMPTED.map((name) => this.#repeat(name, this.#paceMs, (random) => this.#feed(name, random))),
      this.#repeat("visitors", 1500, (random) => this.#visit(random)),
      this.#repeat("restarts", 3000, (random) => this.#restart(random.pick(PROMPTED))),
      this.#repeat("runs", 3000, () => this.#run()),
    ];
    this.#tending = setInterval(() => this.#alone("look", () => this.#tend()), 200);
  }

  /** No new work. What is queued is still helped along. */
  async windDown() {
    this.#going = false;
    await Promise.all(this.#loops);
  }

  stop() {
    this.#going = false;
    clearInterval(this.#tending);
  }

  async prompt(name, body, params = {}) {
    const prompt = this.#ledger.compose(name, body);
    const result = await this.#try("radar.agent.prompt", { agent: name, text: prompt.text, ...params }, prompt.id);
    if (result) this.#ledger.acknowledged(prompt.id, prompt);
  }

  async #repeat(name, restMs, step) {
    const random = randomStream(this.#seed, name);
    while (this.#going) {
      await step(random);
      const until = Date.now() + random.between(0, 2 * restMs);
      do await sleep(Math.min(50, Math.max(0, until - Date.now())));
      while (this.#going && Date.now() < until);
    }
  }

  /** Null if Radar says no, which under a fault it may. Saying nothing is a breach. */
  async #try(method, params, id) {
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

  async #change(method, params, id = randomUUID()) {
    const result = await this.#try(method, params, id);
    if (result) this.#ledger.acknowledged(id);
    return result;
  }

  #alone(key, job) {
    if (this.#busy.has(key)) return;
    this.#busy.add(key);
    return job().finally(() => this.#busy.delete(key));
  }

  #envOf(name) {
    return { ...this.#site.env, SCRIPTED_WITNESSES: WORKERS[name] ?? SITTERS[name] ?? WITNESSES.all };
  }

  #launch(name, witnesses, more = {}, id = undefined) {
    const env = { ...this.#site.env, SCRIPTED_WITNESSES: witnesses };
    return this.#change("radar.agent.launch", { kind: "claude", name, cwd: this.#site.project, env, ...more }, id);
  }

  async #look() {
    this.#agents = (await this.#try("radar.snapshot"))?.agents ?? [];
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
      await this.#try("radar.agent.wait", { agent: name, delivery: `${id}.prompt`, timeout_ms: 3000 });
    }
    await this.#dismiss((agent) => agent.name === name);
  }

  async #dismiss(isMeant) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const left = (await this.#look()).filter(isMeant);
      if (left.length === 0) return;
      if (attempt > 0) await sleep(300);
      for (const { id } of left) {
        this.#ledger.dismissed.add(id);
        if (await this.#change("radar.agent.stop", { agent: id }))
          await this.#change("radar.agent.forget", { agent: id });
      }
    }
  }

  #restart(name) {
    return this.#alone(name, async () => {
      const { agent } = (await this.#try("radar.agent.get", { agent: name })) ?? {};
      const life = this.#ledger.lives.update().find(({ pid }) => pid === agent?.pid);
      if (!life) return;
      life.excused = true;
      this.counts.restarts++;
      await this.#change("radar.agent.restart", { agent: name, env: this.#envOf(name), fresh: !agent.session_id });
    });
  }

  async #run() {
    const { project: cwd, env } = this.#site;
    const name = `job${++this.counts.runs}`;
    const started = await this.#change("radar.run.start", {
      target: TARGET,
      file: join(cwd, `${name}.toml`),
      cwd,
      env,
    });
    const isItsAgent = (agent) => agent.name.startsWith(name) && !/\d/.test(agent.name[name.length] ?? "");
    let run = started?.run;
    for (const until = Date.now() + RUN_MS; run && !RUN_ENDS.includes(run.state) && Date.now() < until; ) {
      run = (await this.#try("radar.run.wait", { run: run.id, timeout_ms: 1000 }))?.run;
      if (!run) this.#ledger.breach("vanished", `the Run ${name} was acknowledged, and cannot be found`);
    }
    if (run && !RUN_ENDS.includes(run.state))
      this.#ledger.breach("vanished", `the Run ${name} stays at: ${run.progress}`);
    if (run?.attempts[0].rounds.length > 0) this.counts["runs checked"]++;
    for (let attempt = 0; attempt < 100; attempt++) {
      const { runs = [] } = (await this.#try("radar.run.list")) ?? {};
      for (const { id, state } of runs)
        await this.#change(RUN_ENDS.includes(state) ? "radar.run.forget" : "radar.run.cancel", { run: id });
      await this.#dismiss(isItsAgent);
      const { worktrees = [] } = (await this.#try("radar.worktree.list")) ?? {};
      for (const { name } of worktrees) await this.#change("radar.worktree.remove", { name, force: true });
      if (runs.length + worktrees.length === 0) return;
      await sleep(100);
    }
  }

  /** Starts what has ended, answers dialogs, and clears what an unconfirmed prompt left in a box. */
  async #tend() {
    const agents = await this.#look();
    const { operations = [] } = (await this.#try("radar.op.list", { unfinished: true })) ?? {};
    for (const agent of agents) {
      const { name, session_id, dialog, harness } = agent;
      const isWorker = PROMPTED.includes(name);
      const isHeld = operations.some(({ target, delivery }) => target === name && delivery?.reason === "draft");
      const act = (method, params) => void this.#alone(name, () => this.#change(method, { agent: name, ...params }));
      const isWanted = isWorker || name in SITTERS || (agent.run && !this.#ledger.dismissed.has(agent.id));
      if (hasEnded(agent) && isWanted && !(harness && agent.supervision === "starting"))
        act("radar.agent.start", { env: this.#envOf(name), fresh: !session_id });
      else if (dialog && isWorker) act("radar.agent.answer", { choice: "1", dialog: dialog.id });
      else if (isHeld) act("radar.agent.send_keys", { keys: ["C-u"] });
    }
  }
}
