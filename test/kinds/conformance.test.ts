// Every decoder of every kind, over recordings of the real agent. docs/testing.md describes their layout.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { KINDS } from "../../src/agents/kinds.ts";
import { OTHER_KINDS } from "../../src/agents/others/index.ts";
import { readScreen } from "../../src/model/screen/read.ts";
import { RECORDINGS as SCREENS } from "../screens/recorded.ts";
import { entriesOf, layOut, readOn } from "../support/transcripts.ts";

const RECORDINGS = fileURLToPath(new URL("recordings", import.meta.url));
const SRC = fileURLToPath(new URL("../../src", import.meta.url));

const recordsIn = (path) =>
  String(readFileSync(path))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "radar-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A signal's type, then its texts, then the names of the flags that are set. */
function signalLine({ type, id, model, text, reason, outcome, detail, subagents = [], call, ...flags }) {
  if (type === "call")
    return ["call", call?.tool ?? "ended", call?.command, call?.asked && "asked"].filter(Boolean).join(" ");
  const set = Object.keys(flags).filter((name) => flags[name]);
  return [type, id, model, text, reason, outcome, detail, ...subagents, ...set].filter(Boolean).join(" ");
}

const withoutRepeats = (lines) => lines.filter((line, index) => line !== lines[index - 1]);

/** A session or a model is kept only when it changes. */
function signalLines(signals) {
  const isNews = ({ type, id, model }, index) => {
    const last = signals.slice(0, index).findLast((one) => one.type === type);
    return !["session", "model"].includes(type) || last?.id !== id || last?.model !== model;
  };
  return withoutRepeats(signals.filter(isNews).map(signalLine));
}

/** Runs the kind's extension, bundled as it ships, and returns what it drops in the spool. */
async function extensionSignals(kind, host, events) {
  const state = scratchFolder();
  const spool = join(state, "spool");
  mkdirSync(spool);
  await host(async (asset) => {
    const outfile = join(state, "assets", `${asset}.mjs`);
    const entryPoints = [join(SRC, kind.extensions[asset])];
    await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
    return import(outfile);
  }, events);
  return readdirSync(spool)
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .flatMap((name) => recordsIn(join(spool, name))[0].signals);
}

/** The feed of an agent that holds every file of this home open. A second poll must repeat nothing. */
function feedSignals(kind, recorded, agent) {
  // Feeds go by when a file was written, which git does not keep.
  const home = scratchFolder();
  layOut(recorded, home);
  const files = readdirSync(home, { recursive: true })
    .map((name) => join(home, name))
    .sort();
  const now = (agent.startedAt ?? 0) + 60_000;
  for (const file of files) utimesSync(file, now / 1000, now / 1000);
  const signals = [];
  const feed = kind.openFeed({
    ...{ pid: 1, startedAt: 0, args: [], env: { HOME: home }, pane: () => ({ title: "", transcript: "" }), ...agent },
    sessionId: () => signals.findLast(({ type }) => type === "session")?.id ?? null,
    lastActiveAt: () => agent.sent?.at ?? null,
    sent: () => agent.sent ?? null,
    turnHasEnded: () => false,
    rivals: () => [],
    otherSessions: () => [],
    openFiles: () => files,
    isHooked: () => false,
    setConversationPid() {},
    pollAt() {},
    otherProcess: () => null,
  });
  signals.push(...feed.poll(now).map(({ signal }) => signal));
  expect(feed.poll(now + 1000)).toEqual([]);
  return signals;
}

/** Reading on from the start, with the rewinds applied, must give what reading back from the end does. */
function entryLines(transcripts, recorded, session) {
  const env = { HOME: scratchFolder() };
  layOut(recorded, env.HOME);
  const conversation = transcripts.find(session, env);
  const listed = transcripts.list(env).find((one) => one.open().id === session);
  expect(listed.version).toBe(conversation.version());
  const steps = [...conversation.before()].reverse();
  expect(entriesOf(readOn(conversation))).toEqual(entriesOf(steps));
  expect(steps.filter(({ unread }) => unread)).toEqual([]);
  return entriesOf(steps);
}

const CASES = await Promise.all(
  KINDS.map(async (kind) => {
    const folder = join(RECORDINGS, kind.name);
    const expected = existsSync(folder) ? await import(join(folder, "expected.ts")) : {};
    return { name: kind.name, kind, folder, hooks: {}, extension: {}, homes: {}, ...expected };
  }),
);

describe.each(CASES)("$name", ({ kind, folder, hooks, extension, host, homes }) => {
  const screens = SCREENS.filter((recording) => recording.kind === kind.name);
  const homesWith = (key) => Object.entries(homes).filter(([, home]) => home[key]?.length > 0);

  test("has recordings for each decoder, and expected values for each recording", () => {
    const hasLines = (cases) => Object.values(cases).flat().length > 0;
    const hasScreens = ["idle", "working", "blocked"].every((wanted) => screens.some(({ state }) => state === wanted));
    expect({
      // The agents that are only recognised were never run.
      screens: hasScreens || OTHER_KINDS.includes(kind),
      hooks: hasLines(hooks),
      extension: hasLines(extension),
      feed: homesWith("signals").length > 0,
      transcripts: homesWith("entries").length > 0,
    }).toEqual({
      screens: true,
      hooks: !!kind.decodeHook,
      extension: !!kind.extensions,
      feed: !!kind.openFeed,
      transcripts: !!kind.transcripts,
    });
    for (const [part, cases] of Object.entries({ hooks, extension, homes })) {
      const files = existsSync(join(folder, part)) ? readdirSync(join(folder, part)) : [];
      expect(files.map((file) => parse(file).name).sort()).toEqual(Object.keys(cases).sort());
    }
  });

  // test/screens/recorded.test.ts checks the rest of each reading.
  test.each(screens)("screen: $name", ({ screen, state }) => {
    expect(readScreen(kind.screen, screen).activity ?? "unknown").toBe(state);
  });

  test.each(Object.entries(hooks))("hooks: %s", (name, lines) => {
    const payloads = recordsIn(join(folder, "hooks", `${name}.jsonl`));
    expect(signalLines(payloads.flatMap((payload) => kind.decodeHook(payload)))).toEqual(lines);
  });

  test.each(Object.entries(extension))("extension: %s", async (name, lines) => {
    const events = recordsIn(join(folder, "extension", `${name}.jsonl`));
    expect(signalLines(await extensionSignals(kind, host, events))).toEqual(lines);
  });

  test.each(homesWith("signals"))("feed: %s", (name, { agent, signals }) => {
    expect(signalLines(feedSignals(kind, join(folder, "homes", name), agent))).toEqual(signals);
  });

  test.each(homesWith("entries"))("transcript: %s", (name, { session, entries }) => {
    expect(entryLines(kind.transcripts, join(folder, "homes", name), session)).toEqual(entries);
  });
});
