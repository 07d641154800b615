// A person types into agents' panes while Radar does: a draft that stands, keys that slip in, a message of their own.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { WITNESSES } from "../../bench/rig/scripted.js";

const TYPED_AT = { "typed-all": WITNESSES.all, "typed-screen": WITNESSES.screen };
/** No prompt holds these. The person types the first, and the second just before their own Enter. */
const [LETTER, LAST] = ["Z", "Q"];
/** The person empties the box with Ctrl+C, so these are Radar's. */
const ERASES = /[\x15\x7f]/;

export const checks = ["mixed", "erased"];

export const sabotages = {
  mixed: {
    flaw: "a person's keys are not told from the prompt",
    only: /pause dashboard/,
    find: "function essence(text) {",
    put: `$& text = text.replaceAll("${LETTER}", "");`,
  },
  erased: {
    flaw: "the box is emptied before each paste",
    only: /pause dashboard/,
    find: "await this.send(opening, true);",
    put: 'await this.send(["\\x15"], false); $&',
  },
};

export default class Typing {
  /** The prompts that went in with the person's keys, until their receipts are known. */
  #changed = new Set();

  constructor(trial) {
    this.trial = trial;
  }

  async start() {
    const { ledger, workload } = this.trial;
    const agents = Object.entries(TYPED_AT);
    await Promise.all(agents.map(([name, witnesses]) => workload.keep(name, witnesses, { clears: false })));
    const ids = agents.map(([name]) => ledger.ids.get(name));
    ledger.untangle = (life, text) => (ids.includes(life.agent) ? this.#untangle(text) : text);
    ledger.lives.watchers.push((life, { event, text, env }) => {
      if (event === "start") life.pane = env.TMUX_PANE;
      if (event === "input" && ids.includes(life.agent) && ERASES.test(text))
        ledger.breach("erased", `${ledger.nameOf(life.agent)} was sent a key that erases what its person typed`);
    });
    for (const [name] of agents) workload.repeat(name, 700, (random) => this.#meddle(name, random));
  }

  #untangle(text) {
    const { ledger, workload } = this.trial;
    const own = text.replaceAll(LETTER, "").replaceAll(LAST, "");
    const prompt = ledger.prompts.get(/^begin (p\d+) /.exec(own)?.[1]);
    if (prompt && own !== text) {
      workload.count("prompts with a person's keys");
      this.#changed.add(prompt);
    }
    // Keys may slip in after Radar's last look. What stands before its paste, it has seen.
    if (prompt && text.startsWith(LETTER) && !text.includes(LAST))
      ledger.breach("mixed", `Radar sent a person's draft: ${text}`);
    return own;
  }

  /** Through tmux, as their terminal would. Under a fault that may fail. */
  #press(name, ...keys) {
    const { site, workload } = this.trial;
    const life = workload.lifeOf(name);
    if (!life?.pane) return;
    // A new server gives the same ids to other panes.
    const typing = ["if", "-F", `#{==:#{pid},${life.server}}`, `send-keys -t ${life.pane} ${keys.join(" ")}`];
    return new Promise((resolve) =>
      execFile("tmux", ["-N", "-S", site.tmuxSocket, ...typing], { env: site.env }, resolve),
    );
  }

  async #meddle(name, random) {
    const { workload } = this.trial;
    const type = () => this.#press(name, LETTER.repeat(random.between(1, 4)));
    const send = () => this.#press(name, LAST, "Enter");
    workload.count("interruptions by a person");
    if (random.chance(0.25)) await type();
    const isBehind = (await workload.rowOf(name))?.queued > 1;
    const prompted = isBehind || workload.prompt(name, "[plain] typed over");
    await sleep(random.between(0, 70));
    await (random.chance(0.25) ? send() : type());
    await prompted;
    await sleep(random.between(0, 300));
    await (random.chance(0.3) ? send() : this.#press(name, "C-c"));
  }

  check() {
    for (const prompt of this.#changed) {
      if (prompt.receipt === "accepted")
        this.trial.ledger.breach("mixed", `${prompt.id} is accepted, and went in with a person's keys`);
      if (prompt.receipt) this.#changed.delete(prompt);
    }
  }

  /** The person leaves no draft in the way of what is queued. */
  async end() {
    const { ledger, workload, options } = this.trial;
    const deadline = performance.now() + 2 * options.patienceMs;
    for (const name of Object.keys(TYPED_AT))
      for (; (await workload.rowOf(name))?.queued > 0 && performance.now() < deadline; await sleep(1000))
        await this.#press(name, LAST, "Enter");
    await ledger.checkReceipts();
    this.check();
  }
}
