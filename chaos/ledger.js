// What was asked of Radar and what it answered, held against what the agents received.
import { Lives } from "./lives.js";

/** Every check, and the name under which its breaches are counted. */
export const CHECKS = ["died", "twins", "twice", "cut", "astray", "dialog", "vanished", "untrue", "late", "leaked"];

/** What the campaign itself tells an agent to do, behind Radar's back. */
export const OWN_ORDER = "[hang]";

export class Ledger {
  breaches = [];
  /** The latest fault, for the report of a breach. */
  context = "start";
  /** What was the last to come true after it. */
  longestWrong = "";
  prompts = new Map();
  /** By receipt, of the prompts that have their last. */
  receipts = {};
  operations = 0;
  /** Agent ids by name. No name is used twice. */
  ids = new Map();
  /** Agents that the campaign has asked Radar to stop for good, and the daemons and tmux servers that it has killed. */
  dismissed = new Set();
  /** Gives the text that an agent took without what the campaign itself typed into it. */
  untangle = (_life, text) => text;
  #site;
  #seen = new Set();
  #received = [];
  /** Requests that Radar has acknowledged, and whose end has not been checked yet. */
  #open = new Map();
  #judged = new WeakSet();

  constructor(site) {
    this.#site = site;
    this.lives = new Lives(site.env.SCRIPTED_DIR, {
      prompt: (life, text) => this.#prompted(life, text),
      typedIntoDialog: ({ pid }, text) => this.breach("dialog", `pid ${pid} had a dialog open, and was sent ${text}`),
    });
  }

  breach(check, what) {
    if (this.#seen.has(what) || this.lives.isOver) return;
    this.#seen.add(what);
    this.breaches.push({ check, what, context: this.context });
    console.error(`${new Date().toISOString().slice(11, 23)} BREACH ${check} (${this.context}): ${what}`.slice(0, 600));
  }

  /** A prompt that says whom it is for, and where it begins and ends. */
  compose(name, body) {
    const id = `p${this.prompts.size + 1}`;
    const prompt = { id, name, text: `begin ${id} for ${name} ${body} end ${id}`, times: 0 };
    this.prompts.set(id, prompt);
    return prompt;
  }

  acknowledged(id, prompt = null) {
    this.#open.set(id, prompt);
  }

  get unsettled() {
    return [...this.#open.keys()];
  }

  #prompted(life, taken) {
    const text = this.untangle(life, taken);
    // A Run words its own prompts, and repeats that of a turn that was cut off.
    if (text === "" || text === OWN_ORDER || life.cwd !== this.#site.project) return;
    const prompt = this.prompts.get(/^begin (p\d+) /.exec(text)?.[1]);
    if (prompt?.text !== text) return this.breach("cut", `pid ${life.pid} took ${JSON.stringify(text)}`);
    if (++prompt.times > 1) this.breach("twice", `${prompt.id} went in ${prompt.times} times`);
    if (prompt.untyped) this.breach("astray", `${prompt.id} went in after its receipt said ${prompt.untyped}`);
    this.#received.push([prompt, life]);
  }

  checkAgents() {
    const living = this.lives.update();
    for (const life of living) {
      const twin = living.find(({ agent, pid }) => agent === life.agent && pid > life.pid);
      if (twin) this.breach("twins", `${this.nameOf(life.agent)} runs as pids ${life.pid} and ${twin.pid}`);
    }
    for (const life of this.lives.all.values()) {
      if (!life.gone || this.#judged.has(life)) continue;
      this.#judged.add(life);
      // A Run stops its own agents, and a process that is no agent was only asked for its version.
      if (life.cwd !== this.#site.project || !life.agent) continue;
      if (life.excused || this.dismissed.has(life.agent) || this.dismissed.has(life.server)) continue;
      this.breach("died", `${this.nameOf(life.agent)} (pid ${life.pid}) ended, and nobody had asked for that`);
    }
    this.#received = this.#received.filter(([{ id, name }, { agent }]) => {
      if (!this.ids.has(name)) return true;
      if (this.ids.get(name) !== agent)
        this.breach("astray", `${id} was for ${name}, and ${this.nameOf(agent)} took it`);
      return false;
    });
  }

  /** Every acknowledged request must be on record, and each last receipt must be what happened. */
  async checkReceipts() {
    const look = async ([id, prompt]) => {
      const { operation } = await this.#site.call("radar.op.get", { id }).catch((error) => {
        this.#open.delete(id);
        this.breach("vanished", `${id} was acknowledged, and now: ${error.message}`);
        return {};
      });
      return operation?.state === "completed" ? [[id, prompt, operation]] : [];
    };
    const ended = (await Promise.all([...this.#open].map(look))).flat();
    this.lives.update();
    for (const [id, prompt, { delivery }] of ended) {
      if (!this.#open.delete(id)) continue;
      if (prompt) this.#settle(prompt, delivery);
      else this.operations++;
    }
  }

  #settle(prompt, { status, reason }) {
    const receipt = status === "unconfirmed" ? `${status}: ${reason}` : status;
    this.receipts[receipt] = (this.receipts[receipt] ?? 0) + 1;
    prompt.receipt = receipt;
    if (reason === "no-turn") this.#noteNoTurn(prompt);
    if (status === "refused" || status === "cancelled") prompt.untyped = status;
    if (prompt.untyped && prompt.times > 0)
      this.breach("astray", `${prompt.id} went in, and its receipt says ${status}`);
    if ((status === "accepted" || status === "observed") && prompt.times === 0)
      this.breach("vanished", `${prompt.id} is ${status}, and ${prompt.name} never took it`);
  }

  /** A paused agent, or a person who empties the box, can bring this receipt about. With neither, Radar missed a turn. */
  #noteNoTurn({ id, name, times }) {
    const what = `${id} ended as no-turn, and ${name} ${times > 0 ? "took" : "did not take"} it`;
    console.error(`NOTE (${this.context}): ${what}`);
  }

  nameOf(agent) {
    return [...this.ids].find(([, id]) => id === agent)?.[0] ?? agent;
  }
}
