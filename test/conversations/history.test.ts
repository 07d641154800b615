import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import Database from "libsql";
import { expect, test } from "vitest";
import { Transcripts } from "../../bench/rig/transcripts.js";
import { openDashboard, RIBBON, selected } from "../dashboard/real.ts";
import { harnessFleet } from "../harness/rig.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";

const KINDS = ["claude", "codex", "gemini", "opencode", "pi"];

function startHistory() {
  const fleet = startFleet();
  const search = (text, ...flags) => fleet.ok(["history", "search", ...flags, "--", text]);
  const ids = async (...args) => (await search(...args)).conversations.map(({ id }) => id);
  return { fleet, search, ids, index: join(fleet.state, "history.db") };
}

/** A conversation of Claude's. `say` gives the record's id, which a later one can go on from. */
function claudeFile(home, id, { cwd = "/work/shop", path = `${id}.jsonl`, at = Date.now() } = {}) {
  const file = join(home, "projects", cwd.replaceAll("/", "-"), path);
  mkdirSync(dirname(file), { recursive: true });
  let [count, last] = [0, null];
  const say = (type, content, parentUuid = last) => {
    last = `${id}-${++count}`;
    const record = { parentUuid, type, message: { role: type, content }, uuid: last, timestamp: new Date(at), cwd };
    appendFileSync(file, `${JSON.stringify(record)}\n`);
    return last;
  };
  return { file, say };
}
const claude = (fleet, ...rest) => claudeFile(join(fleet.home, ".claude"), ...rest);

/** Every byte of the index's files, and whatever inflates from any place in them. */
function remainsOf(index) {
  const files = readdirSync(dirname(index)).filter((name) => name.startsWith("history"));
  const bytes = Buffer.concat(files.map((name) => readFileSync(join(dirname(index), name))));
  let text = bytes.toString("latin1");
  for (let at = bytes.indexOf("789c", 0, "hex"); at !== -1; at = bytes.indexOf("789c", at + 1, "hex")) {
    try {
      text += inflateSync(bytes.subarray(at));
    } catch {
      // Those two bytes began no stream.
    }
  }
  return text;
}

test("all five kinds are listed and found with no daemon, and so is what they say later", async () => {
  const { fleet, search, ids, index } = startHistory();
  const transcripts = new Transcripts(fleet.home);
  const made = KINDS.map((kind) => transcripts.add(kind, 300_000));
  const { conversations, unread } = await fleet.ok(["history", "list"]);
  expect(conversations.map(({ kind, id, cwd }) => [kind, id, cwd]).sort()).toEqual(
    made.map(({ kind, id, cwd }) => [kind, id, cwd]),
  );
  expect(unread).toEqual({ damaged: 0, too_long: 0, unknown: 0, transcripts: 0, problems: [] });
  expect(statSync(index).mode & 0o777).toBe(0o600);
  expect(statSync(index).size).toBeLessThan(made.reduce((sum, { bytes }) => sum + bytes, 0) / 10);

  for (const one of made) one.say("Wombat");
  for (const { id, word } of made) expect(await ids(`wombat ${word}`)).toEqual([id]);
  const [found] = (await search("wombat", "--kind", "pi")).conversations;
  expect(found).toMatchObject({
    kind: "pi",
    agent: null,
    matches: [{ role: "user", text: expect.stringContaining("Wombat") }],
  });
  expect(await search("wombat", "--limit", "2")).toMatchObject({ conversations: [{}, {}], more: true });
  expect(fleet.daemonRecord()).toEqual({});
});

test("filters, scripts, tool calls, subagents and rewinds", async () => {
  const { fleet, search, ids } = startHistory();
  const shop = claude(fleet, "shop", { cwd: "/work/shop/api" });
  shop.say("user", 'ログイン画面 says "a OR b" => \x1b[2Jboom');
  const answer = shop.say("assistant", [
    { type: "tool_use", id: "t", name: "Bash", input: { command: "cat src/cartTotal.ts" } },
  ]);
  shop.say("user", "a mistake");
  claude(fleet, "x", { cwd: "/work/shop/api", path: "shop/subagents/agent-x.jsonl" }).say(
    "user",
    "survey the pelicans",
  );
  claude(fleet, "old", { cwd: "/work/shopping", at: Date.now() - 3 * 86_400_000 }).say("user", "a survey");
  const listed = async (...flags) => (await fleet.ok(["history", "list", ...flags])).conversations.map(({ id }) => id);
  expect(await listed()).toEqual(["shop", "old"]);
  expect(await listed("--cwd", "/work/shop")).toEqual(["shop"]);
  expect(await listed("--since", "2d")).toEqual(["shop"]);

  for (const text of ["画", '"a OR b" =>', "total.ts", "mistake"]) expect(await ids(text), text).toEqual(["shop"]);
  expect(await ids("survey OR nothing")).toEqual([]);
  expect((await search("pelicans")).conversations).toMatchObject([{ id: "shop", matches: [{ subagent: true }] }]);
  const { stdout } = await fleet.radar(["history", "search", "says"]);
  expect(stdout).toMatch(/shop · claude · \d+s ago · \/work\/shop\/api\n {2}you: {3}ログイン画面/);
  expect(stdout).not.toContain("\x1b");

  shop.say("user", "a better idea", answer);
  expect([await ids("mistake"), await ids("better cartTotal")]).toEqual([[], ["shop"]]);
  expect((await fleet.json(["history", "search", " "])).status).toBe(2);
});

test("nothing is left of a transcript that was deleted or replaced", async () => {
  const { fleet, ids, index } = startHistory();
  const [kept, deleted, replaced] = ["kept", "deleted", "replaced"].map((id) => claude(fleet, id));
  kept.say("user", "aardvark");
  deleted.say("user", "quokka");
  replaced.say("user", "xylophone");
  expect(await ids("quokka")).toEqual(["deleted"]);
  deleted.say("user", "quokka again");
  await ids("quokka");
  expect(remainsOf(index)).toMatch(/quokka again/);

  rmSync(deleted.file);
  expect(await ids("quokka")).toEqual([]);
  expect(remainsOf(index)).not.toMatch(/uokka/);
  const other = claude(fleet, "other");
  other.say("user", "marimba");
  renameSync(other.file, replaced.file);
  expect([await ids("marimba"), await ids("aardvark")]).toEqual([["replaced"], ["kept"]]);
  expect(remainsOf(index)).not.toMatch(/ylophone/);
});

test("what cannot be read is counted, and the rest is found", async () => {
  const { fleet, search, ids } = startHistory();
  const { file, say } = claude(fleet, "rough");
  say("user", "before");
  appendFileSync(file, `{"broken\n{"type":"from-the-future"}\n{"type":"user","text":"${"x".repeat(50e6)}"}\n`);
  say("assistant", "after");
  appendFileSync(file, '{"type":"assistant","message":{"content":"unfin');
  const database = join(fleet.home, ".local/share/opencode/opencode.db");
  mkdirSync(dirname(database), { recursive: true });
  writeFileSync(database, "not a database".repeat(100));
  expect(await search("before after")).toMatchObject({
    conversations: [{ id: "rough" }],
    unread: { damaged: 1, unknown: 1, too_long: 1, transcripts: 1, problems: [expect.stringContaining(database)] },
  });
  appendFileSync(file, 'ished"}}\n');
  expect(await ids("unfinished")).toEqual(["rough"]);
  expect((await fleet.radar(["history", "list"])).stderr).toContain(
    "1 transcript, 1 damaged record, 1 record over 8 MiB",
  );
});

test("an index that is damaged or of another format is rebuilt, and uninstall deletes it", async () => {
  const { fleet, ids, index } = startHistory();
  claude(fleet, "one").say("user", "aardvark");
  const change = (sql) => () => new Database(index).exec(sql);
  const harms = [
    () => {},
    () => writeFileSync(index, "rubbish".repeat(1000)),
    () => writeFileSync(index, readFileSync(index).fill(7, 4096)),
    change("PRAGMA user_version = 99"),
    change("UPDATE texts SET packed = x'00'"),
  ];
  for (const harm of harms) {
    harm();
    expect(await ids("aardvark")).toEqual(["one"]);
  }
  expect((await fleet.ok(["uninstall"])).removed).toContain(index);
  expect(existsSync(index)).toBe(false);
});

test("several build it at once, while it is deleted under them", async () => {
  const { fleet, ids, index } = startHistory();
  const { conversations } = new Transcripts(fleet.home).fill(30e6);
  const lists = [1, 2, 3].map(() => fleet.ok(["history", "list"]));
  await expect
    .poll(() => existsSync(`${index}-journal`) && statSync(index).size, { interval: 2 })
    .toBeGreaterThan(40_000);
  rmSync(index);
  for (const list of await Promise.all(lists)) expect(list.conversations).toHaveLength(conversations.length);
  expect(await ids(conversations[3].word)).toEqual([conversations[3].id]);
});

test("a home that only one caller names is only that caller's, and its text goes with it", async () => {
  const { fleet, ids, index } = startHistory();
  const env = { CLAUDE_CONFIG_DIR: join(fleet.home, "work") };
  const { file, say } = claudeFile(env.CLAUDE_CONFIG_DIR, "apart");
  say("user", "quokka");
  expect((await fleet.ok(["history", "search", "quokka"], { env })).conversations).toHaveLength(1);
  expect(await ids("quokka")).toEqual([]);
  expect(remainsOf(index)).toMatch(/quokka/);
  rmSync(file);
  await ids("quokka");
  expect(remainsOf(index)).not.toMatch(/uokka/);
});

test("the daemon names the agent, knows its home, and answers without opening the index", async () => {
  const { fleet, search } = startHistory();
  const home = join(fleet.home, "work");
  const { session_id: id } = await (await fleet.launch("api", { env: { CLAUDE_CONFIG_DIR: home } })).get();
  claudeFile(home, id).say("user", "quokka");
  await expect.poll(async () => (await search("quokka")).conversations).toMatchObject([{ id, agent: "api" }]);
  const asked = await Promise.all([
    fleet.call("radar.history.search", { text: "QUOK" }),
    fleet.call("radar.history.list", { since: "1h" }),
  ]);
  expect(asked).toMatchObject([{ conversations: [{ id, agent: "api" }] }, { conversations: [{ id, matches: [] }] }]);
  await expect(fleet.call("radar.history.list", { since: "soon" })).rejects.toThrow(/2h or 7d/);
});

test("what a fork inherited goes with the transcript that held it", async () => {
  const { fleet, ids, index } = startHistory();
  const { id, path, word, bytes } = new Transcripts(fleet.home).add("codex", 1);
  const payload = { id: "fork", cwd: "/work", history_base: { thread_id: id, end_byte_offset: bytes } };
  writeFileSync(
    path.replace(id, "fork"),
    `${JSON.stringify({ type: "session_meta", payload })}
`,
  );
  expect(await ids(word)).toHaveLength(2);
  rmSync(path);
  expect(await ids(word)).toEqual([]);
  expect(remainsOf(index)).not.toContain(word.slice(2));
});

test("a harness's secret is masked, also in a conversation that no agent has", async () => {
  const fleet = harnessFleet('[harness.lead]\nharness = "claude"\nenabled = true\nenv_file = "a.env"');
  writeFileSync(join(dirname(fleet.file), "a.env"), "TOKEN=zebra0123456789\n");
  claude(fleet, "earlier").say("user", "deploy with zebra0123456789");
  await fleet.startDaemon();
  await fleet.agent("lead").becomes("idle");
  const masked = { conversations: [{ title: "deploy with [TOKEN]", matches: [{ text: "deploy with [TOKEN]" }] }] };
  expect(await fleet.ok(["history", "search", "deploy"])).toMatchObject(masked);
  expect(await fleet.call("radar.history.search", { text: "deploy" })).toMatchObject(masked);
});

test("during a build the daemon answers with its progress, or waits for it", async () => {
  const { fleet, index } = startHistory();
  const { length } = new Transcripts(fleet.home).fill(1e6).conversations;
  await fleet.startDaemon();
  await fleet.call("radar.history.list");
  claude(fleet, "new").say("user", "quokka");
  const otherIndexer = new Database(index);
  otherIndexer.exec("BEGIN IMMEDIATE");
  const soFar = await fleet.call("radar.history.list", { no_wait: true });
  expect([soFar.indexing, soFar.conversations.length]).toEqual([{ done: length, total: length + 1 }, length]);
  const whole = fleet.call("radar.history.search", { text: "quokka" });
  otherIndexer.exec("ROLLBACK");
  expect(await whole).toMatchObject({ conversations: [{ id: "new" }] });
});

test("the dashboard searches as you type, here and on another host, and Enter resumes or goes to the agent", async () => {
  const [here, there] = startFleets();
  const id = "11111111-1111-4111-8111-111111111111";
  for (const [fleet, animal] of [
    [here, "quokka"],
    [there, "wombat"],
  ]) {
    const { say } = claude(fleet, id, { cwd: fleet.project });
    say("user", `Count each ${animal}`);
    say("assistant", "There are twelve on the island.");
  }
  claude(here, "other", { at: Date.now() + 1 }).say("user", "Something else");
  await addByCommand(here, "box", there);
  expect((await here.ok(["history", "search", "wombat", "--host", "box"])).conversations).toMatchObject([{ id }]);

  const { terminal } = await openDashboard(here, { sign: "Fleet" });
  terminal.press("C-f");
  await terminal.shows(/Something else.*Count each quokka/s);
  terminal.press("-l", "twel");
  await terminal.shows(/\d of 2/);
  await terminal.shows("box/ Count each wombat");
  terminal.press("Tab");
  await terminal.shows(/History · local.*1 of 1.*There are twelve on the island/s);
  terminal.press("Tab");
  await terminal.shows(/History · box.*Count each wombat/s);
  terminal.press("Enter");
  await terminal.shows(/Resumed as box\/\S+/);
  expect(await there.agents()).toMatchObject([{ session_id: id }]);

  terminal.press("C-f");
  terminal.press("-l", "quokka");
  await terminal.shows("1 of 1");
  terminal.press("Enter");
  await expect
    .poll(async () => (await here.agents()).filter(({ host }) => host === "local"))
    .toMatchObject([{ session_id: id }]);
  const { name } = (await here.agents()).find(({ host }) => host === "local");
  await terminal.shows(selected(name));
  terminal.press("C-f");
  terminal.press("-l", "quokka");
  await terminal.shows(new RegExp(`1 of 1.*agent ${name}`, "s"));
  terminal.press("Enter");
  await terminal.shows(RIBBON(name));
});
