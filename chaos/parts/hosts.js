// A second host, over a real sshd and a cable that fails. Its agents' own records are held against what this host says.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Installation } from "../../bench/rig/installation.js";
import { Ledger } from "../ledger.js";
import { processes } from "../processes.js";
import { Site } from "../site.js";
import { stirSitters, untilTrue } from "../states.js";
import { Network } from "./hosts/network.js";

export const byNameOnly = true;
export const namespaces = ["--net"];
export const checks = ["host-twice", "host-vanished", "host-astray", "host-lost", "host-untrue"];

const HOST = "far";
const [WORKER, SITTER] = ["worker", "sit-all"];
/** Too short to notice, long enough for a host to be stale, and long enough for its link to be given up. */
const GAPS_MS = [500, 500, 9000, 23_000];
/** Radar may wait 30 s before it connects again. This many times the campaign's patience covers that. */
const PATIENCE = 4;
const RESET = { leaving: "tcp flags != rst reject with tcp reset", arriving: "meta l4proto tcp reject with tcp reset" };

const shaped =
  (name, draw) =>
  async ({ part, hold, random }) => {
    await part.network.shape(`${name} ${draw(random)}`);
    await Promise.all([hold(), sleep(random.between(1000, 5000))]);
    await part.network.shape(`${name} 0`);
  };

const partition = (ways) => async (scene) => {
  const { part, hold, random } = scene;
  part.network.filter(ways);
  await Promise.all([hold(), sleep(random.pick(GAPS_MS))]);
  await part.look();
  part.network.filter();
};

/** Requests or their answers go missing, and then the connection does, so TCP cannot make up for it. */
async function reset({ part, hold, random }) {
  part.network.filter(random.chance(0.6) ? { arriving: "drop" } : { leaving: "drop" });
  await Promise.all([hold(), sleep(1000)]);
  part.network.filter(RESET);
  for (const until = Date.now() + 8000; !(await part.look()) && Date.now() < until; ) await sleep(100);
  part.network.filter();
}

export const faults = {
  "link: delay": shaped("delay", (random) => `${random.between(100, 2500)}+90`),
  "link: loss": shaped("loss", (random) => random.between(5, 40)),
  "link: partition": partition({ arriving: "drop", leaving: "drop" }),
  "link: one way": partition({ arriving: "drop" }),
  "link: reset": reset,
};

const ON_CUT = '(error) !== "host_cut") throw error;';
const only = /link: reset/;
export const sabotages = {
  "host-twice": {
    flaw: "a request is sent again under a new id",
    only,
    find: ON_CUT,
    put: '$& { const cut = call(); call = () => ({ ...cut, id: cut.id + "x" }); }',
  },
  "host-vanished": { flaw: "a request that was cut off counts as done", only, find: ON_CUT, put: "$& return {};" },
  "host-astray": {
    flaw: "a request that was cut off counts as never sent",
    only,
    find: ON_CUT,
    put: '$& throw Object.assign(error, { code: "host_unavailable" });',
  },
  "host-lost": {
    flaw: "a stale host's agents are shown as lost",
    only,
    find: "stale: this.stale || this.staleThere.has(last.id)",
    put: '$&, ...(this.stale && { state: "lost" })',
  },
  "host-untrue": {
    flaw: "what changed during a gap is not taken in",
    only,
    find: "this.put(row); this.dirty = true; return missed",
    put: "this.put({ ...(this.rows.get(row.id) ?? row), stale: false }); return missed",
  },
};

export default class Hosts {
  #trial;
  #far = new Site();
  #ledger = new Ledger(this.#far);
  #asking = new Set();

  constructor(trial) {
    this.#trial = trial;
    this.#ledger.breach = (check, what) =>
      trial.ledger.breach(checks.includes(`host-${check}`) ? `host-${check}` : check, `on ${HOST}: ${what}`);
  }

  /** The far side runs the same copy of Radar, on an ordinary disk. */
  async prepare() {
    const [{ site }, far] = [this.#trial, this.#far];
    this.network = new Network(far);
    Installation.prototype.prepare.call(far, { ownNode: false });
    rmSync(join(far.bin, "claude"));
    symlinkSync(join(site.dist, "scripted-agent.js"), join(far.bin, "claude"));
    const radar = `#!/bin/sh\nexec node ${join(site.dist, "radar.js")} "$@"\n`;
    writeFileSync(join(far.bin, "radar"), radar, { mode: 0o755 });
    writeFileSync(join(far.home, ".profile"), `export PATH=${far.env.PATH} SCRIPTED_DIR=${far.env.SCRIPTED_DIR}\n`);
    await this.network.lay(site.bin);
  }

  async start() {
    const { site, workload } = this.#trial;
    await site.call("radar.host.add", { name: HOST, destination: HOST, env: site.env });
    for (const name of [WORKER, SITTER]) {
      const { agent } = await site.call("radar.agent.launch", { kind: "claude", host: HOST, name, cwd: "project" });
      this.#ledger.ids.set(name, agent.id.slice(HOST.length + 1));
      await site.call("radar.agent.ready", { agent: agent.name });
    }
    workload.repeat("far prompts", 1000, () => this.#prompt());
    workload.repeat("far rows", 500, () => this.look());
  }

  during({ random }) {
    const asking = this.#prompt().finally(() => this.#asking.delete(asking));
    this.#asking.add(asking);
    return stirSitters(this.#far, this.#ledger, random);
  }

  /** No agent there ever ends. Returns whether the host is stale. */
  async look() {
    const snapshot = await Promise.race([this.#snapshot().catch(() => null), sleep(1000)]);
    for (const { name, state } of snapshot?.rows ?? [])
      if (state === "lost" || state === "exited") this.#ledger.breach("lost", `${name} runs, and is shown as ${state}`);
    return snapshot?.rows.some(({ stale }) => stale) ?? false;
  }

  async check() {
    const { ledger, options, workload } = this.#trial;
    this.#ledger.context = ledger.context;
    await untilTrue({ ask: () => this.#snapshot() }, this.#ledger, PATIENCE * options.patienceMs);
    await this.#ledger.checkReceipts();
    this.#ledger.checkAgents();
    workload.counts["ssh logins"] = this.network.logins;
  }

  async end() {
    const { options, workload } = this.#trial;
    const ledger = this.#ledger;
    await Promise.all(this.#asking);
    const deadline = performance.now() + PATIENCE * options.patienceMs;
    do await Promise.all([this.check(), sleep(100)]);
    while (ledger.unsettled.length > 0 && performance.now() < deadline);
    for (const id of ledger.unsettled) ledger.breach("vanished", `${id} was acknowledged, and never ended`);
    for (const [receipt, count] of Object.entries(ledger.receipts)) workload.counts[`far ${receipt}`] = count;
  }

  /** Its processes end with the campaign's, and until then may write to its home. */
  stop() {
    this.#far.close();
    const { home } = this.#far;
    if (!this.#trial.options.keep) process.once("exit", () => rmSync(home, { recursive: true, force: true }));
  }

  judges({ host }) {
    return host === HOST;
  }

  /** The cable, and one `ssh`. */
  explains(what) {
    if (/^process \d+ \S+\/(dpipe|vde_plug|wirefilter) /.test(what)) return true;
    const link = processes().findLast(({ command }) => /^\S+\/ssh -F /.test(command));
    return what.startsWith(`process ${link?.pid} `);
  }

  /** Its rows as this host shows them, and as `agents`, under the ids that they have there. */
  async #snapshot() {
    const rows = (await this.#trial.site.ask("radar.snapshot")).agents.filter((row) => this.judges(row));
    const there = (row) => ({ ...row, id: row.id.slice(HOST.length + 1), state: row.stale ? "stale" : row.state });
    return { rows, agents: rows.map(there) };
  }

  async #prompt() {
    const { site, workload } = this.#trial;
    const prompt = this.#ledger.compose(WORKER, "[plain] from afar");
    const request = ["radar.agent.prompt", { agent: `${HOST}/${WORKER}`, text: prompt.text }, `far-${prompt.id}`];
    workload.count("far prompts");
    const error = await site.ask(...request).then(
      () => null,
      ({ message }) => message,
    );
    // That says that nothing was sent. After any other failure, a client asks again under the same id.
    if (error?.startsWith("host_unavailable")) {
      workload.count("far unavailable");
      prompt.untyped = "host_unavailable";
      this.#ledger.lives.update();
      if (prompt.times > 0) this.#ledger.breach("astray", `${prompt.id} went in, and was said not to have been sent`);
    } else if (!error || (await workload.attempt(...request))) this.#ledger.acknowledged(request[2], prompt);
  }
}
