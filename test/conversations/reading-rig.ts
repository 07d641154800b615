// A transcript that a test writes as Claude Code would, and a dashboard whose requests go to a real daemon.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { wantsOf } from "../../src/dashboard/update/wants.ts";
import { Driver } from "../dashboard/driver.ts";

export class Transcript {
  /** The record that the next one goes on from. Setting it to an earlier one rewinds. */
  last = null;
  /** The time of the next records, if not now. */
  at = null;

  constructor(fleet, id = randomUUID(), cwd = fleet.project, file = `${id}.jsonl`) {
    Object.assign(this, { fleet, id, cwd, path: join(fleet.home, ".claude/projects", projectFolder(cwd), file) });
    mkdirSync(dirname(this.path), { recursive: true });
  }

  static async of(agent) {
    const { session_id, cwd } = await agent.get();
    return new Transcript(agent.fleet, session_id, cwd);
  }

  subagent(id) {
    return new Transcript(this.fleet, id, this.cwd, `${this.id}/subagents/agent-${id}.jsonl`);
  }

  raw(line) {
    appendFileSync(this.path, line);
    return this;
  }

  write(type, message, more = {}) {
    const [parentUuid, uuid] = [this.last, randomUUID()];
    this.last = uuid;
    const timestamp = new Date(this.at ?? Date.now());
    return this.raw(`${JSON.stringify({ type, parentUuid, uuid, cwd: this.cwd, timestamp, message, ...more })}\n`);
  }

  prompt(content) {
    return this.write("user", { content });
  }

  answer(text) {
    return this.write("assistant", { content: [{ type: "text", text }] });
  }

  error(text) {
    return this.write("assistant", { model: "<synthetic>", content: text }, { isApiErrorMessage: true });
  }

  call(name, input, content, { failed = false, subagent = undefined } = {}) {
    const id = randomUUID();
    this.write("assistant", { content: [{ type: "tool_use", id, name, input }] });
    const result = { type: "tool_result", tool_use_id: id, content, is_error: failed };
    return this.write("user", { content: [result] }, { toolUseResult: { agentId: subagent } });
  }

  turns(from, to) {
    for (let turn = from; turn <= to; turn++)
      this.prompt(`question ${turn}.`)
        .call("Bash", { command: `make ${turn}.` }, `made ${turn}.`)
        .answer(`answer ${turn}.`);
    return this;
  }
}

export class Reader extends Driver {
  copied = [];
  #polls = new Map();

  static async open(fleet, options) {
    return Object.assign(new Reader(await fleet.agents(), options), { fleet, now: Date.now() }).resize(120, 30);
  }

  async press(keys) {
    for (const key of keys.match(/\x1b\[[\d;<]*[A-Z~]|./gs)) await this.#settle(this.type(key));
    return this.screen;
  }

  /** What would be asked again after a while. */
  async poll() {
    for (const poll of this.#polls.values()) poll.due = poll.repeats;
    await this.#settle([]);
    return this.screen;
  }

  #perform({ type, load, text, method, params }) {
    return type === "load" ? load() : type === "copy" ? this.copied.push(text) : this.fleet.call(method, params);
  }

  async #settle(effects) {
    for (const effect of effects) await this.#settle(this.finish(effect, await this.#perform(effect)));
    const wants = wantsOf(this.state).filter(({ method }) => /conversation|recap/.test(method));
    for (const key of this.#polls.keys()) if (!wants.some((want) => want.key === key)) this.#polls.delete(key);
    const want = wants.find(({ key }) => this.#polls.get(key)?.due ?? true);
    if (!want) return;
    const answer = await this.fleet.call(want.method, want.params);
    this.#polls.set(want.key, { due: false, repeats: Number.isFinite(want.everyMs) });
    await this.#settle(this.send({ type: "apply", change: (state) => [want.keep(state, answer)] }));
  }
}
