// Fills a home with generated conversations, where each kind keeps them.
import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "libsql";
import { FORMATS, OPENCODE_TABLES } from "./transcript-formats.js";
import { Work } from "./work.js";

/** Of the bytes. */
const SHARES = { claude: 0.45, codex: 0.25, gemini: 0.1, opencode: 0.1, pi: 0.1 };
const MEAN_BYTES = 500_000;
const PROJECTS = 40;
const DAY_MS = 86_400_000;

export class Transcripts {
  /** By kind, what was written. `input` leaves out what was `cached`. */
  totals = Object.fromEntries(Object.keys(FORMATS).map((kind) => [kind, { bytes: 0, input: 0, cached: 0, output: 0 }]));
  conversations = [];

  constructor(home, seed = 1) {
    this.home = home;
    this.work = new Work(seed);
  }

  /** Conversations of all kinds, begun over the last 90 days, of about so many bytes in all. */
  fill(bytes) {
    for (const [kind, share] of Object.entries(SHARES))
      for (let left = bytes * share; left > 0; )
        left -= this.add(kind, Math.min(left, this.work.around(MEAN_BYTES))).bytes;
    return this;
  }

  /** One conversation of at least so many bytes. Its first prompt has a `word` that no other has, and `say` adds a turn. */
  add(kind, bytes, cwd = join(this.home, "code", `project-${this.work.below(PROJECTS)}`)) {
    const { home, work } = this;
    const id = kind === "opencode" ? `ses_${work.hex(26)}` : work.uuid();
    let at = Date.now() - (2 + 88 * work.random()) * DAY_MS;
    const now = () => (at = Math.floor(at) + 200);
    const { path, heading, beside = {}, turn } = FORMATS[kind]({ id, cwd, home, work, now });
    const totals = this.totals[kind];
    const write = (records) => {
      const written = kind === "opencode" ? this.insert(path, records) : append(path, records, at);
      conversation.bytes += written;
      totals.bytes += written;
    };
    const say = (words = "") => {
      const { prompt, requests } = work.turn();
      for (const { usage } of requests) for (const name of Object.keys(usage)) totals[name] += usage[name];
      write([...turn({ prompt: `${prompt} ${words}`.trim(), requests })]);
    };
    const conversation = { kind, id, cwd, path, bytes: 0, word: `zq${work.hex(8)}`, say };
    mkdirSync(dirname(path), { recursive: true });
    for (const [file, text] of Object.entries(beside)) writeFileSync(file, text);
    write(heading);
    say(conversation.word);
    while (conversation.bytes < bytes) say();
    this.conversations.push(conversation);
    return conversation;
  }

  insert(path, rows) {
    if (!this.db) {
      this.db = new Database(path);
      this.db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${OPENCODE_TABLES}`);
      this.inserts = {};
    }
    this.db.transaction(() => {
      for (const [table, ...values] of rows) {
        this.inserts[table] ??= this.db.prepare(`INSERT INTO ${table} VALUES (${values.map(() => "?")})`);
        this.inserts[table].run(values);
      }
    })();
    return Buffer.byteLength(rows.flat().join(""));
  }
}

function append(path, records, at) {
  const lines = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  appendFileSync(path, lines);
  utimesSync(path, new Date(at), new Date(at));
  return lines.length;
}
