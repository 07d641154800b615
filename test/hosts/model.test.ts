import fc from "fast-check";
import { expect, test } from "vitest";
import { commandLine } from "../../src/commands/command-line.ts";
import { parseCommandLine } from "../../src/entries/cli.ts";
import { COMMANDS } from "../../src/entries/commands.ts";
import { METHODS } from "../../src/entries/methods.ts";
import { decodeFrame } from "../../src/features/hosts/daemon/frames.ts";
import { Mirror } from "../../src/features/hosts/daemon/mirror.ts";
import { hostNamedIn, paramsFor, qualify } from "../../src/features/hosts/daemon/qualify.ts";
import { judgePulse, mayHurry, retryMs } from "../../src/features/hosts/model/pace.ts";
import { checkRoute, transportCommand, transportVariables } from "../../src/features/hosts/model/transport.ts";
import { GIT_NAMES } from "../../src/features/worktrees/protocol.ts";
import { OutputFilter } from "../../src/mux/tmux/pty.ts";
import { ROW_NAMES } from "../../src/protocol/names.ts";
import { runs } from "../support/runs.ts";

const SEEDED = { seed: 11, numRuns: runs(200) };
const ROW = { ...ROW_NAMES, git: GIT_NAMES };
const asking = (method, params) => ({ declared: METHODS[method], params });
const fromBox = (method, result) => qualify("box", result, METHODS[`radar.${method}`].result.names, ROW);

test("SSH is told nothing about host keys, and a destination cannot become an option", () => {
  const argv = transportCommand({ destination: "me@box", command: null });
  expect(argv.join(" ")).not.toMatch(/host ?key|known/i);
  expect(argv.slice(-3)).toEqual(["--", "me@box", "sh"]);
  for (const destination of ["-oProxyCommand=x", "box -p 22", "a\nb"])
    expect(() => checkRoute({ destination, command: null })).toThrow("not an SSH destination");
  expect(transportVariables({ PATH: "/bin", ANTHROPIC_API_KEY: "k", DOCKER_HOST: "" })).toEqual({ PATH: "/bin" });
});

test("a silent link is slow and then dead, and a refused login is not hammered", () => {
  const pulse = { openedAt: 0, settled: true, pingedAt: 1000, silentSince: 1000 };
  expect([3000, 5000, 17_000].map((now) => judgePulse(pulse, now).health)).toEqual(["fine", "slow", "dead"]);
  expect(judgePulse({ ...pulse, silentSince: null }, 99_000)).toEqual({ health: "fine", ping: true });
  expect([24_000, 26_000].map((now) => judgePulse({ ...pulse, settled: false }, now).health)).toEqual(["fine", "dead"]);
  expect([1, 3, 2000].map((failures) => retryMs(failures, "host_unreachable"))).toEqual([250, 1000, 30_000]);
  expect(retryMs(1, "login_refused")).toBe(300_000);
  expect([mayHurry(1000, "link_lost"), mayHurry(1000, "login_refused")]).toEqual([true, false]);
});

test("a request goes by the names in it, without the caller's environment, and its answer is qualified", () => {
  expect(hostNamedIn(asking("radar.workspace.close", { workspace: "box/api" }))).toBe(null);
  expect(hostNamedIn(asking("radar.workspace.close", { workspace: "box/tmux:radar:$1" }))).toBe("box");
  expect(hostNamedIn(asking("radar.agent.rename", { agent: "api", name: "box/api" }))).toBe(null);
  expect(hostNamedIn(asking("radar.pane.read", { pane: "tmux:/tmp/socket:%1" }))).toBe(null);
  const start = { agent: "box/api", env: { KEY: "k" }, caller: { tmux: "t" }, fresh: true };
  expect(paramsFor("box", asking("radar.agent.start", start))).toEqual({ agent: "api", fresh: true });
  expect(() => paramsFor("box", asking("radar.agent.stop", { agent: "other/api" }))).toThrow("not on box");
  // Whoever passes such a name on must not reach this machine's worktree of that name.
  expect(fromBox("worktree.get", { worktree: { name: "api", agents: ["api"], path: "/w" } })).toEqual({
    worktree: { name: "box/api", agents: ["box/api"], path: "/w" },
  });
});

test("no name in a host's row or result is left to mean an agent of this machine", () => {
  const git = { worktree: "api", collisions: [{ agent: "web", files: ["web"] }] };
  const far = { worktree: "box/api", collisions: [{ agent: "box/web", files: ["web"] }] };
  expect(fromBox("agent.get", { agent: { name: "api", state: "idle", git } }).agent.git).toEqual(far);
  expect(fromBox("worktree.list", { worktrees: [git] })).toEqual({ worktrees: [far] });
  const attempts = [{ draft: { name: "d" }, sessions: [{ name: "coder", agent: "id", parent: null }] }];
  expect(fromBox("run.get", { run: { attempts } })).toEqual({
    run: { attempts: [{ draft: { name: "box/d" }, sessions: [{ name: "box/coder", agent: "box/id", parent: null }] }] },
  });
  expect(fromBox("profile.use", { started: ["nightly"] })).toEqual({ started: ["box/nightly"] });
});

test("any command's input reads back the same from the words that are sent to another host", () => {
  const text = fc.oneof(fc.constantFrom("--json", "--", "-h", "--host", "a b", ""), fc.stringMatching(/^[^/]{0,8}$/));
  const anyValue = ({ form, choices }) => {
    const one = choices ? fc.constantFrom(...choices) : text;
    const many = fc.array(one, { minLength: 1, maxLength: 3 });
    return { flag: fc.constant(true), integer: fc.nat(), rest: many, repeated: many }[form] ?? one;
  };
  const invocations = fc
    .constantFrom(...COMMANDS)
    .chain((command) =>
      fc.tuple(
        fc.constant(command),
        fc.record(Object.fromEntries(Object.entries(command.input).map(([key, one]) => [key, anyValue(one)]))),
      ),
    );
  fc.assert(
    fc.property(invocations, ([command, input]) => {
      expect(parseCommandLine(commandLine(command, input)).input).toEqual({ ...input });
    }),
    SEEDED,
  );
});

test("a terminal's output loses its queries and its exit mark, however it is cut up", () => {
  const kept = fc.constantFrom("text", "\x1b[31m", "\x1b[?25h", "\x1b]0;title\x07", "\xc3\xa9", "\x1b[2 q", "\x1b7");
  const dropped = fc.constantFrom("\x1b[c", "\x1b[>c", "\x1b[>q", "\x1b[6n", "\x1b]11;?\x1b\\", "\x1b[?2026$p");
  const piece = fc.oneof(
    kept.map((one) => [one, one]),
    dropped.map((one) => [one, ""]),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 1, max: 9 }), fc.nat(255), (pieces, size, status) => {
      const whole = `${pieces.map(([sent]) => sent).join("")}\x1b]radar-exit;${status}\x07after`;
      const filter = new OutputFilter();
      let shown = "";
      for (let at = 0; at < whole.length; at += size) shown += filter.push(whole.slice(at, at + size));
      expect([shown, filter.status]).toEqual([pieces.map(([, seen]) => seen).join(""), status]);
    }),
    SEEDED,
  );
});

test("what is no frame is skipped, and a frame with a bad row is refused by name", () => {
  const decode = (value) => decodeFrame(Buffer.from(JSON.stringify(value)));
  fc.assert(
    fc.property(fc.jsonValue(), (value) => decode(value) === null),
    SEEDED,
  );
  for (const type of ["constructor", "later-release", { toString: 1 }]) expect(decode({ type })).toBe(null);
  expect(decode({ type: "changes", changed: [{ id: "a/b" }], removed: [] })).toMatchObject({
    type: "malformed",
    why: expect.stringContaining("changed"),
  });
});

test("after a gap, only events that were never announced are missed", () => {
  const row = (id, state, more) => ({
    id,
    name: id,
    state,
    since: "2026-01-01T00:00:00Z",
    turn: 1,
    dialog: null,
    ...more,
  });
  const shown = new Map();
  const fleet = { put: (agent) => shown.set(agent.id, agent), remove: (id) => shown.delete(id), names: () => ROW };
  const first = new Mirror("box", fleet);
  expect(first.replace([row("old", "done"), row("told", "idle"), row("cut", "idle"), row("gone", "idle")])).toEqual([]);
  first.change([row("told", "blocked"), row("cut", "done")], []);
  first.announce("told");
  const dialog = (id) => ({ dialog: { id, choices: [] } });
  first.change([row("told", "blocked", dialog("one"))], []);

  const mirror = new Mirror("box", fleet, JSON.parse(JSON.stringify(first.stored())));
  expect([...shown.values()].every(({ stale }) => stale)).toBe(true);
  const after = [row("old", "done"), row("cut", "done"), row("muted", "lost", { muted: true })];
  const missed = (rows) => mirror.replace(rows).map(({ name }) => name);
  expect(missed([...after, row("told", "blocked", dialog("one"))])).toEqual(["box/cut"]);
  expect(missed([...after, row("told", "blocked", dialog("two"))])).toEqual(["box/told"]);
  expect(shown.has("box/gone")).toBe(false);

  mirror.change([row("old", "done", { stale: true })], []);
  for (const stale of [true, false]) mirror.setStale(stale);
  expect([...shown.values()].filter(({ stale }) => stale)).toMatchObject([{ name: "box/old" }]);
});
