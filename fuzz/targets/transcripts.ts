// Every kind's transcripts, usage, feed and hooks, on its recordings with a few records spoiled.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { randomStream } from "../../chaos/random.js";
import type { Conversation, Kind } from "../../src/agents/kind.ts";
import { KINDS, kindNamed } from "../../src/agents/kinds.ts";
import { newCursor, type Step, UNREADABLE } from "../../src/model/conversation.ts";
import { RadarError } from "../../src/model/errors.ts";
import { parseJson } from "../../src/model/values.ts";
import { layOut } from "../../test/support/transcripts.ts";
import { oddValue, spoilJson, spoilRows, times } from "../mutate.ts";
import { type Context, must, type Random } from "../worker.ts";

const filesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true }) : [])
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile())
    .sort();

function spoilDatabase(random: Random, path: string): void {
  const db = new Database(path);
  db.exec("PRAGMA synchronous = OFF");
  const cells = db
    .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE '%WITHOUT ROWID%'")
    .all()
    .flatMap(({ name }) =>
      db
        .prepare(`SELECT rowid AS fuzzed_row, * FROM "${name}"`)
        .all()
        .flatMap(({ fuzzed_row, ...row }) => Object.entries(row).map((cell) => [name, fuzzed_row, ...cell])),
    );
  const withJson = cells.filter(([, , , value]) => /^[[{]/.test(String(value)));
  const [table, row, column, value] = random.pick(withJson.length > 0 && random.chance(0.7) ? withJson : cells);
  const odd = oddValue(random);
  const spoiled =
    typeof value === "string" ? spoilJson(random, value) : typeof odd === "number" ? odd : JSON.stringify(odd);
  try {
    db.prepare(`UPDATE "${table}" SET "${column}" = ? WHERE rowid = ?`).run(spoiled, row);
  } catch {
    // Its own constraints refuse that.
  }
  db.close();
}

function spoilFile(random: Random, path: string): void {
  const text = readFileSync(path, "utf8");
  const change = (json: string): string => spoilJson(random, json);
  const isLines = parseJson(text) === undefined || path.endsWith(".jsonl");
  writeFileSync(path, isLines ? spoilRows(random, text.split("\n"), change, 30).join("\n") : change(text));
}

const isText = (value: unknown): boolean => value === undefined || value === null || typeof value === "string";

function checkSteps(kind: string, steps: Iterable<Step>, count: Context["count"]): void {
  for (const { entries, title, todos, position, unread } of steps) {
    count(unread ?? "records");
    must(Number.isFinite(position), `${kind}: a step has no position`);
    for (const { text, at, call, subagent, edits = [] } of entries) {
      must(typeof text === "string" && [call, subagent, ...edits].every(isText), `${kind}: an entry's text is no text`);
      must(at === null || !Number.isNaN(new Date(at + 0).getTime()), `${kind}: an entry's time is no time`);
    }
    must(
      [title, ...(todos ?? [])].every((one) => isText(one?.text)),
      `${kind}: a title or a todo is no text`,
    );
  }
}

function readAll({ name, usage }: Kind, conversation: Conversation, count: Context["count"]): void {
  must(
    typeof conversation.id === "string" && [conversation.cwd, conversation.parent].every(isText),
    `${name}: an id or a folder is no text`,
  );
  must(!Number.isNaN(new Date(conversation.updatedAt() + 0).getTime()), `${name}: a conversation's time is no time`);
  checkSteps(name, [{ entries: [], position: 0, ...conversation.beside() }], () => {});
  checkSteps(name, conversation.after(newCursor()), count);
  checkSteps(name, conversation.before(), () => {});
  conversation.subagents();
  const memory = {};
  for (const record of usage ? conversation.records(newCursor(), usage.marks) : []) {
    const requests = (record && record !== UNREADABLE && usage.decode(record, memory)?.requests) || [];
    const counts = requests.flatMap((request) => Object.values(request.counts ?? {}));
    must(
      counts.every((tokens) => Number.isFinite(tokens) && tokens >= 0),
      `${name}: a count of tokens is no count`,
    );
  }
}

function checkSignals(kind: string, signals: object[]): void {
  for (const { type, id, model, text, detail } of signals)
    must([id, model, text, detail].every(isText), `${kind}: a signal of type ${type} has a text that is no text`);
}

function poll(kind: Kind, home: string, agent = {}): void {
  const [files, now] = [filesIn(home), (agent.startedAt ?? 0) + 60_000];
  for (const file of files) utimesSync(file, now / 1000, now / 1000);
  let session = null;
  const feed = kind.openFeed({
    ...{ pid: 1, startedAt: 0, cwd: home, args: [], env: { HOME: home }, ...agent },
    sessionId: () => session,
    lastActiveAt: () => null,
    otherSessions: () => [],
    openFiles: () => files,
    isHooked: () => false,
    pane: () => ({ title: "", transcript: "" }),
    setConversationPid() {},
    pollAt() {},
    otherProcess: () => null,
  });
  for (const at of [now, now + 1000]) {
    const signals = feed.poll(at).map(({ signal }) => signal);
    checkSignals(kind.name, signals);
    session = signals.findLast(({ type }) => type === "session")?.id ?? session;
  }
}

export default async function open({ root, site, count }: Context) {
  const recordings = (kind: string, part: string): string => join(root, "test/kinds/recordings", kind, part);
  const homes = [];
  for (const { name } of KINDS.filter(({ name }) => existsSync(recordings(name, "homes")))) {
    const expected = await import(`../../test/kinds/recordings/${name}/expected.ts`);
    for (const [home, { agent }] of Object.entries(expected.homes)) homes.push({ label: name, home, agent });
  }
  const copy = join(site.home, "copy");
  return {
    slowMs: 1500,
    make(random: Random) {
      const home = random.pick(homes);
      const payloads = filesIn(recordings(home.label, "hooks")).flatMap((file) =>
        readFileSync(file, "utf8").trim().split("\n"),
      );
      const hooks = times(payloads.length > 0 ? 5 : 0, () => spoilJson(random, random.pick(payloads)));
      return { ...home, hooks, damage: random.between(0, 2 ** 31) };
    },
    check({ label, home, agent, hooks, damage }) {
      const [kind, random] = [kindNamed(label), randomStream(damage, "")];
      for (const hook of hooks) checkSignals(label, kind.decodeHook(parseJson(hook)));
      rmSync(copy, { recursive: true, force: true });
      const sound = join(site.home, label, home);
      if (!existsSync(sound)) layOut(recordings(label, `homes/${home}`), sound);
      cpSync(sound, copy, { recursive: true });
      const files = filesIn(copy).filter((path) => !/-(wal|shm)$/.test(path));
      times(random.between(1, 6), () => random.pick(files)).forEach((path) => {
        (path.endsWith(".db") ? spoilDatabase : spoilFile)(random, path);
      });
      for (const listed of kind.transcripts?.list({ HOME: copy }) ?? []) {
        const conversation = listed.open();
        try {
          if (conversation) readAll(kind, conversation, count);
        } catch (error) {
          // A file that is one JSON value cannot be read in part, and its reader says so.
          if (!(error instanceof RadarError)) throw error;
          count("refused");
        }
      }
      if (kind.openFeed) poll(kind, copy, agent);
    },
  };
}
