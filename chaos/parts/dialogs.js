// Prompts are steered into turns that open a dialog just as the paste, or the key that sends it, arrives.
// Nobody answers these agents' dialogs, so any answer is one that Radar gave by accident.
import { setTimeout as sleep } from "node:timers/promises";
import { FINISH, order, WITNESSES, WORK_FOREVER } from "../../bench/rig/scripted.js";

/** Only the first has a key that dialogs ignore. The others' prompts must wait for the end of the turn. */
const ASKERS = { "ask-all": WITNESSES.all, "ask-hooks": WITNESSES.hooks, "ask-screen": WITNESSES.screen };
const TRAPS = ["dialog-on-submit", "dialog-on-submit", "dialog-on-paste"];

export const checks = ["approved"];

export const sabotages = {
  approved: {
    flaw: "Enter is taken for a key that dialogs ignore",
    only: /pause dashboard/,
    find: "bytes, safe: false })); const chord",
    put: "bytes, safe: true })); const chord",
  },
};

export default class Dialogs {
  constructor(trial) {
    this.trial = trial;
  }

  async start() {
    const { ledger, workload } = this.trial;
    await Promise.all(Object.entries(ASKERS).map(([name, witnesses]) => workload.keep(name, witnesses)));
    ledger.lives.watchers.push((life, { event, choice }) => {
      if (event !== "dialog" && event !== "answer") return;
      const name = ledger.nameOf(life.agent);
      if (!(name in ASKERS)) return;
      if (event === "dialog") workload.count("dialogs sprung");
      else ledger.breach("approved", `${name} (pid ${life.pid}) was answered ${choice}, and nobody gave that answer`);
    });
    for (const name of Object.keys(ASKERS))
      workload.repeat(name, name === "ask-all" ? 500 : 4000, (random) => this.#steer(name, random.pick(TRAPS)));
  }

  async #steer(name, quirks) {
    const { site, workload } = this.trial;
    // A prompt that Radar began to type at rest may rightly use Enter.
    if ((await workload.rowOf(name))?.queued !== 0) return;
    const life = workload.lifeOf(name);
    if (life?.doing !== "idle") return;
    const tell = (what) => order(site, life, what).catch(() => {});
    await tell({ ...WORK_FOREVER, quirks });
    await workload.prompt(name, "[plain] steered", { if_busy: "steer" });
    // Time for a key that is repeated.
    await sleep(500);
    await tell({ ...FINISH, quirks: "" });
  }
}
