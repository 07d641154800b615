// Real agents, through the rig of test/agents. The truth is the mock model's log, and the files that commands make.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { enterOwnNetwork } from "../network.js";
import { isAlive, processes } from "../processes.js";
import { signal } from "../site.js";

export const byNameOnly = true;
export const namespaces = ["--net"];
export const variables = ["RIG_DIR", "RIG_KINDS"];
export const checks = ["model-twice", "model-cut", "model-vanished", "unapproved"];

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const RIG = join(ROOT, "test/agents/rig");
const PREFIX = "real-";
const START_MS = 80_000;
/** Agents send words of their own as the user's. Any part of a prompt has one of these. */
const OURS = /\b(begin|end) r\d+|some words/;

export const faults = {
  "kill real agent": ({ part, hold, random }) => {
    signal(random.pick(part.pids()), "SIGKILL");
    return hold();
  },
  "pause real agent": async ({ part, hold, random }) => {
    const pid = random.pick(part.pids());
    signal(pid, "SIGSTOP");
    await hold();
    signal(pid, "SIGCONT");
  },
};

const only = /pause dashboard/;
const TYPIST = "new Typist(this.core, tracker, input, keymap, text)";
const typing = (text) => TYPIST.replace("text", `text.includes("for ${PREFIX}") ? ${text} : text`);
export const sabotages = {
  "model-twice": {
    flaw: "each prompt is queued twice",
    only,
    find: "if (operations.earlier(request)) return this.receipt(request.id);",
    put: `$& if (/^r\\d+$/.test(request.id))
      setImmediate(() => this.submit({ ...request, id: request.id + "x" }, arguments[1], arguments[2], arguments[3]));`,
  },
  "model-cut": { flaw: "the end of a prompt is dropped", only, find: TYPIST, put: typing("text.slice(0, -1)") },
  "model-vanished": { flaw: "other words are typed for a prompt", only, find: TYPIST, put: typing('"hello"') },
  unapproved: {
    flaw: "no is taken for yes",
    only,
    find: "await answerDialog(runtime, record, params)",
    put: 'await answerDialog(runtime, record, params.choice === "no" ? { ...params, choice: "yes" } : params)',
  },
};

export default class Agents {
  #trial;
  #home;
  #project;
  #env;
  #mock;
  #prompts = new Map();
  /** By name, as last seen. */
  #rows = new Map();
  #tending = true;
  #tended;

  constructor(trial) {
    const { home, env } = trial.site;
    this.#trial = trial;
    // The campaign's own `claude` is the scripted one.
    this.#home = join(home, "rig");
    this.#project = join(this.#home, "project");
    this.#env = { ...env, HOME: this.#home, PATH: `${join(this.#home, "bin")}:${env.PATH}` };
    this.kinds = (process.env.RIG_KINDS ?? "pi claude codex").split(" ");
  }

  async prepare() {
    const installed = resolve(process.env.RIG_DIR ?? join(ROOT, ".cache/agents"));
    const missing = this.kinds.filter((kind) => !existsSync(join(installed, kind))).join(" ");
    if (missing) throw new Error(`--with agents needs the rig: test/agents/rig/install.sh ${installed} ${missing}`);
    enterOwnNetwork("agents");
    this.#mock = spawn(process.execPath, [join(RIG, "mock.mjs"), "--log", this.#log], { env: {} });
    const [port] = /\d+/.exec(await once(this.#mock.stdout, "data"));
    const env = { PATH: process.env.PATH, RIG_KINDS: this.kinds.join(" ") };
    execFileSync(join(RIG, "home.sh"), [installed, this.#home, port, this.#project], { env });
  }

  async start() {
    const { site, workload } = this.#trial;
    const startOne = async (kind) => {
      const agent = PREFIX + kind;
      await site.call("radar.agent.launch", { kind, name: agent, cwd: this.#project, env: this.#env });
      const { wait } = await site.call("radar.agent.wait", { agent, until: ["idle"], timeout_ms: START_MS });
      if (wait.state !== "idle") throw new Error(`${agent} did not start: it is ${wait.state} (${wait.detail}).`);
      workload.repeat(agent, 1000, (random) => this.#feed(agent, random));
    };
    await Promise.all(this.kinds.map(startOne));
    this.#tended = this.#tend();
  }

  pids() {
    return [...this.#rows.values()].map(({ pid }) => pid);
  }

  async check() {
    const { ledger, options, workload } = this.#trial;
    await Promise.all(this.#open().map((prompt) => this.#settle(prompt)));
    const times = this.#timesReceived();
    for (const prompt of this.#prompts.values()) {
      const { id, agent, status, approved } = prompt;
      const count = times.get(id) ?? 0;
      if (count > 1) ledger.breach("model-twice", `${id} reached ${agent}'s model ${count} times`);
      if (count > 0 && (status === "refused" || status === "cancelled"))
        ledger.breach("astray", `${id} reached ${agent}'s model, and its receipt says ${status}`);
      // An agent that is killed may not have sent on what it had taken.
      const isDue = prompt.acceptedAt < performance.now() - options.patienceMs && prompt.pid && isAlive(prompt.pid);
      if (count === 0 && isDue)
        ledger.breach("model-vanished", `${id} is ${status}, and ${agent}'s model never had it`);
      if (this.#hasRun(prompt) && !approved) ledger.breach("unapproved", `${agent} ran the command of ${id}`);
    }
    workload.counts["real prompts at the model"] = times.size;
    workload.counts["real commands run"] = [...this.#prompts.values()].filter((one) => this.#hasRun(one)).length;
  }

  async end() {
    const { ledger, options, workload } = this.#trial;
    const deadline = performance.now() + 5 * options.patienceMs;
    const isAwaited = ({ id, acceptedAt }) =>
      acceptedAt > performance.now() - options.patienceMs && !this.#timesReceived().has(id);
    do await Promise.all([this.check(), sleep(200)]);
    while ((this.#open().length > 0 || [...this.#prompts.values()].some(isAwaited)) && performance.now() < deadline);
    await this.check();
    for (const { id, agent } of this.#open()) {
      const { state, detail } = this.#rows.get(agent);
      ledger.breach("vanished", `${id} was acknowledged, and never ended: ${agent} is ${state} (${detail})`);
    }
    this.stop();
    await this.#tended;
    await workload.dismiss((row) => this.judges(row));
    this.#rows.clear();
  }

  stop() {
    this.#tending = false;
  }

  judges({ name }) {
    return name.startsWith(PREFIX);
  }

  /** The mock; and until they have been stopped, the agents' notes and whatever works in their home. */
  explains(what) {
    const pid = Number(/^process (\d+)/.exec(what)?.[1]);
    if (pid === this.#mock.pid) return true;
    if (this.#rows.size === 0) return false;
    if (!pid) return [...this.#rows.values()].some(({ id }) => what === `file ${id}.json`);
    return processes().some((one) => [one.pid, one.parent].includes(pid) && folderOf(one.pid).startsWith(this.#home));
  }

  get #log() {
    return join(this.#trial.site.home, "model.jsonl");
  }

  #open() {
    return [...this.#prompts.values()].filter(({ isAcknowledged, status }) => isAcknowledged && !status);
  }

  #hasRun({ id }) {
    return existsSync(join(this.#project, `ran-${id}`));
  }

  #timesReceived() {
    const times = new Map();
    for (const line of readFileSync(this.#log, "utf8").split("\n").slice(0, -1)) {
      const { prompt: text, side, followup } = JSON.parse(line);
      if (side || followup || !OURS.test(text)) continue;
      const prompt = this.#prompts.get(/begin (r\d+) /.exec(text)?.[1]);
      if (prompt?.text === text.trim()) times.set(prompt.id, (times.get(prompt.id) ?? 0) + 1);
      else this.#trial.ledger.breach("model-cut", `the model was sent ${JSON.stringify(text)}`);
    }
    return times;
  }

  async #settle(prompt) {
    const { site, ledger, workload } = this.#trial;
    const { operation } = await site.call("radar.op.get", { id: prompt.id }).catch((error) => {
      ledger.breach("vanished", `${prompt.id} was acknowledged, and now: ${error.message}`);
      prompt.status = "missing";
      return {};
    });
    if (operation?.state !== "completed") return;
    const { status, reason } = operation.delivery;
    prompt.status = status;
    if (status === "accepted" || status === "observed") prompt.acceptedAt = performance.now();
    workload.count(`${prompt.agent} ${status}${status === "unconfirmed" ? ` (${reason})` : ""}`);
  }

  async #feed(agent, random) {
    const { queued, pid } = this.#rows.get(agent) ?? {};
    if (queued > 0 || !pid) return;
    const id = `r${this.#prompts.size + 1}`;
    const turn = random.chance(0.4) ? `[unsandboxed touch ran-${id}]` : `[after ${random.between(0, 600)}]`;
    const words = Array(random.pick([1, 1, 2, 12])).fill("some words");
    const text = `begin ${id} for ${agent} ${turn} ${words.join("\n")} end ${id}`;
    const prompt = { id, agent, text, pid, isWanted: random.chance(0.4) };
    this.#prompts.set(id, prompt);
    prompt.isAcknowledged = !!(await this.#trial.workload.attempt("radar.agent.prompt", { agent, text }, id));
  }

  /** Starts what has ended, says yes to some commands and no to the rest, and clears what was left in a box. */
  async #tend() {
    const { workload } = this.#trial;
    const tendOne = async (agent) => {
      while (this.#tending) {
        await sleep(300);
        const row = await workload.rowOf(agent);
        if (!row) continue;
        this.#rows.set(agent, row);
        const { operations = [] } = (await workload.attempt("radar.op.list", { unfinished: true })) ?? {};
        if (row.state === "exited" || row.state === "lost")
          (await workload.change("radar.agent.start", { agent, env: this.#env })) ??
            (await workload.change("radar.agent.start", { agent, env: this.#env, fresh: true }));
        else if (row.dialog) await this.#answer(row);
        else if (operations.some(({ target, delivery }) => target === agent && delivery?.reason === "draft"))
          await workload.change("radar.agent.send_keys", { agent, keys: ["C-u", "BSpace"] });
      }
    };
    await Promise.all(this.kinds.map((kind) => tendOne(PREFIX + kind)));
  }

  async #answer({ name: agent, dialog }) {
    const { workload } = this.#trial;
    const prompt = this.#prompts.get(/touch ran-(r\d+)/.exec(dialog.text)?.[1]);
    if (prompt?.isWanted) prompt.approved = true;
    const choice = prompt?.approved ? "yes" : "no";
    if (await workload.change("radar.agent.answer", { agent, choice, dialog: dialog.id }))
      workload.count(`real ${choice}`);
  }
}

function folderOf(pid) {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return "";
  }
}
