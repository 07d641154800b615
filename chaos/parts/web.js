// A paired web client loses its socket and its server, comes back, and sends again what it had sent.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { WITNESSES } from "../../bench/rig/scripted.js";

const AGENT = "phoned";
const ANSWER_MS = 90_000;
const NOT_ANSWERED = /^(offline|disconnected|busy)$/;

export const checks = ["stale"];

export const sabotages = {
  stale: {
    flaw: "the web server does not pass on that an agent has gone",
    only: /pause dashboard/,
    find: "send({ push });",
    put: "if (push.removed) push.removed = []; $&",
  },
  resent: {
    check: "twice",
    flaw: "the web server gives each request a new id",
    only: /drop web socket/,
    find: "result: await client.call(method, params, id)",
    put: "result: await client.call(method, params)",
  },
};

export const faults = {
  "drop web socket": ({ part, hold }) => part.drop() ?? hold(),
  "stall web client": async ({ part, hold }) => {
    const { socket } = part.link.page;
    socket.pause();
    await hold();
    socket.resume();
  },
  "kill web server": async ({ part, hold }) => {
    part.server.kill("SIGKILL");
    await hold();
    part.serve();
  },
};

const keyed = (agents, servers, sections) =>
  new Map([...agents.map((agent) => [agent.id, agent]), ["servers", servers], ...Object.entries(sections ?? {})]);

export default class Web {
  #port = 0;
  #going = true;
  /** The id of a stop that was carried out. */
  #oldStop = null;

  constructor(trial) {
    this.trial = trial;
  }

  serve() {
    const { node, dist, env } = this.trial.site;
    const args = [join(dist, "radar.js"), "web", "--port", `${this.#port}`, "--json"];
    this.server = spawn(node, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  }

  async start() {
    const { site, workload } = this.trial;
    const { openPage, postFrom } = await import("./web/page.js");
    this.serve();
    const [[printed]] = await Promise.all([once(this.server.stdout, "data"), workload.keep(AGENT, WITNESSES.all)]);
    this.#port = JSON.parse(printed).web.port;
    const { origin } = new URL(JSON.parse(printed).web.url);
    const { code } = (await site.call("radar.device.pair", {})).pairing;
    const body = JSON.stringify({ code, name: "phone" });
    const paired = await postFrom(origin, "/api/pair", {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    this.link = await openPage(origin, (await paired.json()).token);
    void this.#stayConnected();
    workload.repeat("phone", 500, (random) => this.#act(random));
  }

  drop() {
    this.link.page.socket?.terminate();
  }

  async #stayConnected() {
    const { status, connect, page } = this.link;
    for (; this.#going; await sleep(100)) {
      if (status.value === "unpaired")
        return this.trial.ledger.breach("stale", "the page was told that it is not paired");
      if (status.value === "live" || page.socket?.readyState < page.socket?.CLOSING) continue;
      // One that was started under another fault may have refused to.
      if (this.server.exitCode === 1) this.serve();
      await connect();
    }
  }

  /** Under the same id until it is answered. Null if Radar says no. */
  async #send(method, params, id) {
    for (const deadline = performance.now() + ANSWER_MS; performance.now() < deadline; await sleep(50)) {
      try {
        return await this.link.call(method, params, id);
      } catch ({ code }) {
        if (!NOT_ANSWERED.test(code)) return null;
        if (code === "disconnected") this.trial.workload.count("web requests cut off");
      }
    }
    this.trial.ledger.breach("vanished", `${method} ${id} had no answer through the web server`);
    return null;
  }

  async #act(random) {
    const { ledger, workload } = this.trial;
    const row = await workload.rowOf(AGENT);
    if (!row?.pid || row.queued > 2) return;
    // Its next process is not excused, so a stop that acted again would be a death.
    if (this.#oldStop) await this.#send("radar.agent.stop", { agent: AGENT }, this.#oldStop);
    this.#oldStop = null;
    if (random.chance(0.3)) void sleep(random.between(0, 30)).then(() => this.drop());
    if (random.chance(0.1)) return this.#stopAgent();
    const prompt = ledger.compose(AGENT, "[plain] from the phone");
    const send = () => this.#send("radar.agent.prompt", { agent: AGENT, text: prompt.text }, prompt.id);
    if (!(await send())) return;
    ledger.acknowledged(prompt.id, prompt);
    // As if that answer had been lost too.
    await send();
    workload.count("web changes sent again");
  }

  async #stopAgent() {
    const id = randomUUID();
    const stop = () => this.#send("radar.agent.stop", { agent: AGENT }, id);
    if (await this.trial.workload.excusing(AGENT, stop)) this.#oldStop = id;
  }

  /** The fleet never stands still, so each row and section must be seen equal once, and not all at one moment. */
  async check() {
    const { ledger, workload, options } = this.trial;
    const shown = () => {
      const { agents, servers, sections } = this.link.fleet.value;
      return keyed([...agents.values()], servers, sections);
    };
    let [doubted, wrong] = [null, "the page is offline"];
    for (const deadline = performance.now() + options.patienceMs; performance.now() < deadline; await sleep(30)) {
      if (this.link.status.value !== "live") continue;
      const before = shown();
      const snapshot = await workload.attempt("radar.snapshot");
      if (!snapshot) continue;
      const [truth, after] = [keyed(snapshot.agents, snapshot.servers, snapshot.sections), shown()];
      const differs = (key) => ![before, after].some((fold) => isDeepStrictEqual(fold.get(key), truth.get(key)));
      doubted = (doubted ?? [...new Set([...truth.keys(), ...before.keys()])]).filter(differs);
      if (doubted.length === 0) return void workload.count("folds checked");
      const [has, is] = [after.get(doubted[0]), truth.get(doubted[0])];
      const fields = Object.keys({ ...has, ...is }).filter((key) => !isDeepStrictEqual(has?.[key], is?.[key]));
      const told = (value) =>
        value ? JSON.stringify(fields.map((key) => [key, value[key]])).slice(0, 220) : "nothing";
      wrong = `of ${ledger.nameOf(doubted[0])} the page has ${told(has)}, and the daemon ${told(is)}`;
    }
    ledger.breach(doubted ? "stale" : "untrue", `${wrong}, after ${ledger.context}`);
  }

  explains(what) {
    return what.startsWith(`process ${this.server?.pid} `);
  }

  stop() {
    this.#going = false;
  }
}
