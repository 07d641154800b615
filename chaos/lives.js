// The truth: what each process of a scripted agent has written down of its own life.
import { closeSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "./processes.js";

const DOING = { rest: "idle", work: "working", dialog: "blocked" };
/** What answers a dialog, and the chord that sends a prompt, which no dialog takes. */
const KEYS_ONLY = /^(\x18?\r|\x1b\[[AB]|\x1b|\x15)+$/;

class Life {
  doing = "starting";
  /** Counts its records, so that two looks can tell whether it stood still between them. */
  records = 0;
  gone = false;
  /** Something other than Radar's failure accounts for its end. */
  excused = false;
  offset = 0;

  constructor(pid) {
    this.pid = pid;
  }
}

export class Lives {
  all = new Map();
  /** Each is called with a life and its next record, before that has changed the life. */
  watchers = [];
  /** Its folder has gone, and work that was under way may still ask. */
  isOver = false;
  #folder;
  #listener;

  /** The listener hears of each `prompt(life, text)` and `typedIntoDialog(life, text)`. */
  constructor(folder, listener) {
    this.#folder = folder;
    this.#listener = listener;
  }

  /** Reads what is new, and returns those that live. */
  update() {
    if (this.isOver) return [];
    for (const name of readdirSync(this.#folder)) {
      const pid = name.endsWith(".jsonl") && Number.parseInt(name, 10);
      if (pid && !this.all.has(pid)) this.all.set(pid, new Life(pid));
    }
    const open = [...this.all.values()].filter(({ gone }) => !gone);
    for (const life of open) {
      life.gone = !isAlive(life.pid);
      for (const record of this.#read(life)) {
        for (const watch of this.watchers) watch(life, record);
        this.#take(life, record);
      }
    }
    return open.filter(({ gone, agent }) => !gone && agent);
  }

  #read(life) {
    const file = openSync(join(this.#folder, `${life.pid}.jsonl`), "r");
    const bytes = Buffer.alloc(fstatSync(file).size - life.offset);
    readSync(file, bytes, 0, bytes.length, life.offset);
    closeSync(file);
    const whole = bytes.lastIndexOf("\n") + 1;
    life.offset += whole;
    const lines = bytes.toString("utf8", 0, whole).split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  #take(life, { event, env, cwd, args, prompt, text }) {
    life.records++;
    life.doing = DOING[event] ?? life.doing;
    // Radar asks the program for its version, and that process is no agent.
    if (event === "start" && !args.includes("--version"))
      Object.assign(life, { agent: env.RADAR_AGENT_ID, server: Number(env.TMUX?.split(",")[1]), cwd });
    if (event === "prompt") this.#listener.prompt(life, prompt);
    if (event === "input" && life.doing === "blocked" && !KEYS_ONLY.test(text))
      this.#listener.typedIntoDialog(life, text);
  }
}
