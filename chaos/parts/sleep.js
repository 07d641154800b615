// Agents are put to sleep, at rest and in mid-turn, and are woken by a prompt or on request.
import { setTimeout as sleep } from "node:timers/promises";
import { WITNESSES } from "../../bench/rig/scripted.js";

const SLEEPERS = ["sleeper-1", "sleeper-2"];

export const checks = ["cut-off", "forgot", "woke"];

export const sabotages = {
  "cut-off": {
    flaw: "an agent is put to sleep whatever it is doing",
    only: /pause dashboard/,
    find: "objectionsTo(record) {",
    put: "$& return [];",
  },
  forgot: {
    flaw: "a wake begins a new conversation",
    only: /pause dashboard/,
    find: "launches.resume(record, { check })",
    put: "launches.resume(record, { check, fresh: true })",
  },
  woke: {
    flaw: "a new daemon forgets who is asleep",
    only: /kill daemon/,
    find: "if (record.sleep) takeOver(record)",
    put: 'if (record.sleep) Promise.resolve(fleet.apply(record, { type: "sleep", sleep: undefined }))',
  },
};

export default class Sleep {
  /** By agent id. */
  #conversations = new Map();
  /** The lives that ended in mid-turn, on a signal that they could catch. */
  #cutOff = [];
  /** The names of those that must be asleep still when the daemon next answers. */
  #leftAsleep = new Set();

  constructor(trial) {
    this.trial = trial;
  }

  async start() {
    const { ledger, workload } = this.trial;
    const begin = async (name) => {
      await workload.keep(name, `${WITNESSES.all},messages`);
      await workload.prompt(name, "[plain] a conversation to come back to");
      const { id, session_id } = await workload.rowOf(name);
      this.#conversations.set(id, session_id);
      workload.repeat(name, 1000, (random) => this.#cycle(name, random));
    };
    await Promise.all(SLEEPERS.map(begin));
    ledger.lives.watchers.push((life, { event, env, session }) => {
      const had = event === "start" && this.#conversations.get(env.RADAR_AGENT_ID);
      if (had && had !== session)
        ledger.breach("forgot", `${ledger.nameOf(env.RADAR_AGENT_ID)} came back in ${session}, and had been in ${had}`);
      if (event === "exit" && life.doing === "working" && this.#conversations.has(life.agent)) this.#cutOff.push(life);
    });
  }

  async #cycle(name, random) {
    const { ledger, workload } = this.trial;
    const row = await workload.rowOf(name);
    if (!row) return;
    const { queued, asleep } = row;
    if (this.#leftAsleep.delete(name) && (!asleep || workload.lifeOf(name)))
      ledger.breach("woke", `${name} was put to sleep, and is ${row.state} (pid ${row.pid}) at ${ledger.context}`);
    if (queued !== 0) return;
    if (asleep && random.chance(0.3)) await workload.change("radar.agent.wake", { agent: name });
    else await workload.prompt(name, `[work ${random.chance(0.3) ? 6000 : random.between(20, 900)}] then sleep`);
    for (let tries = 0; tries < 4; tries++, await sleep(300)) {
      const putToSleep = () => workload.change("radar.agent.sleep", { agent: name });
      // This one races the sleep, and must arrive all the same.
      const raced =
        random.chance(0.15) && sleep(random.between(0, 150)).then(() => workload.prompt(name, "[plain] raced"));
      const [slept] = await Promise.all([workload.excusing(name, putToSleep), raced]);
      if (!slept) continue;
      // One whose wake failed is asleep already, and its prompt is about to have it woken.
      if (slept.agent.reason === "wake" || slept.agent.queued > 0) return;
      workload.count("sleeps");
      if (raced) return;
      this.#leftAsleep.add(name);
      return sleep(random.between(500, 3000));
    }
  }

  check() {
    const { ledger } = this.trial;
    for (const { agent, pid, server } of this.#cutOff.splice(0))
      if (!ledger.dismissed.has(server))
        ledger.breach("cut-off", `${ledger.nameOf(agent)} (pid ${pid}) was ended in the middle of a turn`);
  }

  end() {
    this.check();
  }
}
