import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";

/** One agent of a test fleet: what Radar says of it, and, for a scripted one, its own side of the story. */
export class ScriptedAgent {
  pids = new Set();

  constructor(fleet, name) {
    this.fleet = fleet;
    this.name = name;
  }

  async get() {
    const { agent } = await this.fleet.call("radar.agent.get", { agent: this.name });
    if (agent.pid) this.pids.add(agent.pid);
    return agent;
  }

  /** Waits for a state, or for any fields of the agent, and returns the agent. */
  async becomes(wanted, options) {
    let agent = null;
    const latest = async () => (agent = await this.get());
    await expect.poll(latest, options).toMatchObject(typeof wanted === "string" ? { state: wanted } : wanted);
    return agent;
  }

  /** The state after a fresh look at every witness. */
  async lookedAt() {
    return (await this.fleet.call("radar.agent.explain", { agent: this.name })).state;
  }

  async screen() {
    return (await this.fleet.call("radar.agent.read", { agent: this.name, source: "visible" })).text;
  }

  /** Resolves once the agent has done it. It works while the daemon is down, too. */
  async order(order) {
    if (this.pids.size === 0) await this.get();
    await new Promise((resolve, reject) => {
      const socket = createConnection(join(this.fleet.env.SCRIPTED_DIR, `${[...this.pids].at(-1)}.sock`));
      socket
        .on("error", reject)
        .on("close", resolve)
        .resume()
        .write(`${JSON.stringify(order)}\n`);
    });
  }

  /** Its own records of one kind, from every process that it has been seen to be. */
  async log(event) {
    await this.get().catch(() => {});
    return [...this.pids].flatMap((pid) => scriptedLog(this.fleet, pid, event));
  }

  async prompts() {
    return (await this.log("prompt")).map(({ prompt }) => prompt);
  }

  /** Every byte that reached it. */
  async input() {
    return (await this.log("input")).map(({ text }) => text).join("");
  }

  /** Types at its pane, as a person attached to it would. */
  async type(...keys) {
    const { instance, pane } = (await this.get()).location;
    this.fleet.tmux(instance, "send-keys", "-t", pane.split(":").at(-1), ...keys);
  }
}

export function scriptedLog(fleet, pid, event) {
  const lines = readFileSync(join(fleet.env.SCRIPTED_DIR, `${pid}.jsonl`), { encoding: "utf8", flag: "a+" }).split(
    "\n",
  );
  return lines
    .slice(0, -1)
    .map((line) => JSON.parse(line))
    .filter((record) => record.event === event);
}
