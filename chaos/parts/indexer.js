// Transcripts grow and go while the indexer is killed in the middle of a write. A search must still find just what they hold.
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { statFields } from "../../bench/rig/processes.js";
import { isAlive, processes } from "../processes.js";
import { randomStream } from "../random.js";
import { signal } from "../site.js";

const KEPT = 6;
const MESSAGES = 60;

export const checks = ["misfound"];

export const sabotages = {
  misfound: {
    flaw: "a transcript is marked as read before its text is stored",
    only: /kill indexer/,
    find: "const writer = new ChunkWriter(index, source);",
    put: `$& index.run("UPDATE sources SET version = ? WHERE number = ?", arguments[1].listed.version, source);
      index.db.exec("COMMIT; BEGIN IMMEDIATE");`,
  },
};

export const faults = {
  "kill indexer": async ({ part, random, hold }) => {
    await part.killMidWrite(random);
    await hold();
  },
};

export default class Indexer {
  /** Each transcript's id, and the marker words that it holds, once each. The oldest is first. */
  #held = new Map();
  #words = [];
  #searching = null;

  constructor(trial) {
    this.trial = trial;
    this.random = randomStream(trial.options.seed, "transcripts");
    this.folder = join(trial.site.home, ".claude", "projects", "-archive");
  }

  async start() {
    mkdirSync(this.folder, { recursive: true });
    this.#change();
    await this.check();
  }

  /** So that every other fault meets it at work too. */
  during({ random }) {
    if (!this.#searching && random.chance(0.08)) this.#change();
  }

  /** Adds a transcript, adds to two more, may delete one, and sets the indexer going. */
  #change() {
    const { random, folder } = this;
    const word = `marker${this.#words.length}x`;
    const [oldest, ...others] = this.#held.keys();
    if (this.#held.size >= KEPT && this.#held.delete(oldest)) rmSync(join(folder, `${oldest}.jsonl`));
    for (const id of [randomUUID(), ...random.shuffle(others).slice(0, 2)]) {
      const marked = random.between(0, MESSAGES - 1);
      const lines = Array.from({ length: MESSAGES }, (_, at) => {
        const role = at % 2 ? "assistant" : "user";
        const filler = Array.from({ length: 8 }, () => randomUUID().replaceAll("-", " ")).join(" ");
        const message = { role, content: `Of ${filler} ${at === marked ? word : ""}` };
        return `${JSON.stringify({ type: role, cwd: "/archive", message, timestamp: new Date() })}\n`;
      });
      appendFileSync(join(folder, `${id}.jsonl`), lines.join(""));
      this.#held.set(id, [...(this.#held.get(id) ?? []), word]);
    }
    this.#words.push(word);
    this.#searching = Promise.all([this.#searching, this.#search(word)]).then(([, found]) => found ?? false);
  }

  #search(text) {
    return this.trial.workload.attempt("radar.history.search", { text });
  }

  async killMidWrite(random) {
    const { site, workload, options } = this.trial;
    const journal = join(site.state, "history.db-journal");
    let isOver = false;
    this.#change();
    void this.#searching.then(() => (isOver = true));
    // The other of two faults may keep the daemon from starting one.
    const canStart = site.playing("daemon").some((pid) => statFields(pid)[0] !== "T");
    const deadline = performance.now() + (canStart ? options.patienceMs / 4 : 0);
    const isDue = () => isOver || performance.now() > deadline;
    const find = () => processes().find(({ command }) => /radar\.js indexer/.test(command));
    let indexer = find();
    for (; !indexer && !isDue(); indexer = find()) await sleep(20);
    if (!indexer) return;
    while (!existsSync(journal) && !isDue()) await sleep(1);
    await sleep(random.between(0, 25));
    signal(indexer.pid, "SIGKILL");
    while (isAlive(indexer.pid)) await sleep(2);
    if (existsSync(journal)) workload.count("indexers killed in mid-write");
  }

  /** The newest word, and an older one, which may have gone with its transcripts. */
  async check() {
    const { ledger, workload } = this.trial;
    if (!this.#searching) return;
    await this.#searching;
    this.#searching = null;
    for (const word of new Set([this.#words.at(-1), this.random.pick(this.#words.slice(-2 * KEPT))])) {
      // A build's failure is told to the next who asks, once.
      const history = (await this.#search(word)) ?? (await this.#search(word));
      const said = (matches) => matches.filter(({ role }) => role !== "title").length;
      const found = history?.conversations.map(({ id, matches }) => `${id} ×${said(matches)}`).sort();
      const held = [...this.#held].flatMap(([id, words]) => (words.includes(word) ? `${id} ×1` : [])).sort();
      workload.count("searches checked");
      if (`${found}` !== `${held}`)
        ledger.breach("misfound", `${word} is in [${held}], and a search ${found ? `finds [${found}]` : "fails"}`);
    }
  }
}
