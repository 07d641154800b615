import { execFileSync } from "node:child_process";
import {
  chownSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFleet, TMUX } from "../support/fleet.ts";
import { footprint, startUserServer } from "../support/user-tmux.ts";

/** Starts a scripted agent from the shell in a pane, and returns once it has drawn. */
async function byHand(fleet, pane, server = "default") {
  fleet.tmux(server, "send-keys", "-t", pane, "claude", "Enter");
  await expect.poll(() => fleet.tmux(server, "capture-pane", "-p", "-t", pane)).toContain("for shortcuts");
}

const newPane = (fleet, ...command) => fleet.tmux("default", ...command, "-dP", "-F", "#{pane_id}");
const serverNamed = async (fleet, name) =>
  (await fleet.call("radar.snapshot")).servers.find((server) => server.name === name);
const insideTmux = (fleet, pane) => ({
  TMUX: fleet.tmux("default", "display", "-p", "#{socket_path},#{pid},0"),
  TMUX_PANE: pane,
});

test("agents in the user's tmux are there in the first listing, can be driven, and Radar leaves no trace", async () => {
  const fleet = startFleet();
  const first = startUserServer(fleet);
  const second = newPane(fleet, "new-window");
  fleet.tmux(
    "default",
    "new-session",
    "-d",
    "-s",
    "grouped",
    "-t",
    "work",
    ";",
    "new-session",
    "-d",
    "-s",
    "other",
    ";",
    "link-window",
    "-d",
    "-s",
    second,
    "-t",
    "other:",
  );
  await byHand(fleet, second);
  const terminal = await fleet.openTerminal();
  terminal.run("tmux attach -t work");
  await expect.poll(() => fleet.tmux("default", "list-clients")).toContain("work");
  const before = footprint(fleet);

  const { agents } = await fleet.ok(["ls"]);
  expect(agents).toMatchObject([
    { name: "claude", state: "idle", adopted: true, workspace: "work", location: { pane: `tmux:default:${second}` } },
  ]);
  const agent = fleet.agent("claude");
  const { announced } = await fleet.subscribe();
  expect(await fleet.json(["agent", "prompt", "claude", "secret words [shell];", "--wait"])).toMatchObject({
    delivery: { status: "observed" },
    wait: { state: "blocked" },
  });
  await fleet.ok(["agent", "answer", "claude", "yes"]);
  await expect.poll(announced).toEqual(["claude blocked", "claude done"]);
  expect(await agent.prompts()).toEqual(["secret words [shell];"]);
  await fleet.ok(["agent", "rename", "claude", "mine"]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect(footprint(fleet)).toEqual(before);
  expect(fleet.tmux("default", "show-messages")).not.toContain("secret words");

  // Closing the first window renumbers the agent's, and puts it in front of the user.
  await fleet.agent("mine").becomes("done");
  fleet.tmux("default", "kill-window", "-t", first);
  await fleet.agent("mine").becomes({ id: agents[0].id, state: "idle" });
});

test("a server that comes and goes is never started, and its pane ids are never confused", async () => {
  const fleet = startFleet({ config: '[adopt]\nservers = ["second"]\n' });
  await fleet.startDaemon();
  const { socket, status } = await serverNamed(fleet, "default");
  expect([status, existsSync(socket)]).toEqual(["absent", false]);
  const pane = startUserServer(fleet);
  await byHand(fleet, pane);
  await expect.poll(() => fleet.agents()).toHaveLength(1);
  expect(startUserServer(fleet, { server: "second" })).toBe(pane);
  await byHand(fleet, pane, "second");
  await expect.poll(() => fleet.agents()).toMatchObject([{ server: "default" }, { server: "second", state: "idle" }]);

  const old = fleet.agent("claude");
  await old.order({ prompt: "[hang]" });
  const { session_id } = await old.becomes("working");
  await fleet.ok(["agent", "prompt", "claude", "for the old one"]);
  await fleet.killServer("default");
  expect(startUserServer(fleet)).toBe(pane);
  await byHand(fleet, pane);
  await expect
    .poll(() => fleet.agents())
    .toMatchObject([{ state: "lost", queued: 1 }, { state: "idle" }, { state: "idle", server: "default" }]);
  expect(await fleet.agent("claude-3").input()).toBe("");

  await fleet.ok(["start", "--all"]);
  await old.becomes({ state: "done", session_id, server: "default", workspace: "work" });
});

test("one setting turns adoption off", async () => {
  const fleet = startFleet();
  await byHand(fleet, startUserServer(fleet));
  expect((await fleet.ok(["ls"])).agents).toHaveLength(1);
  fleet.configure("[adopt]\nenabled = false\n");
  await expect.poll(() => fleet.call("radar.snapshot")).toMatchObject({ agents: [], servers: [{ name: "radar" }] });
});

test("a paused or stale server is marked with its cause, and delays no other", async () => {
  const fleet = startFleet({ config: '[adopt]\nservers = ["stale"]\n' });
  startUserServer(fleet, { server: "stale" });
  await fleet.killServer("stale");
  await byHand(fleet, startUserServer(fleet));
  const own = await fleet.launch("own");
  expect(await serverNamed(fleet, "stale")).toMatchObject({
    status: "absent",
    problem: expect.stringContaining("stale"),
  });

  const { pid } = await serverNamed(fleet, "default");
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => process.kill(pid, "SIGCONT"));
  await expect
    .poll(() => serverNamed(fleet, "default"))
    .toMatchObject({ status: "unavailable", problem: expect.stringContaining("paused") });
  expect((await fleet.json(["agent", "prompt", "claude", "hello"])).delivery.status).toBe("refused");
  await fleet.killDaemon();
  expect((await fleet.radar(["ls"])).stderr).toContain("paused");
  await fleet.ok(["agent", "prompt", "own", "hello", "--wait"]);
  expect(await own.prompts()).toEqual(["hello"]);

  process.kill(pid, "SIGCONT");
  await expect.poll(() => serverNamed(fleet, "default")).toMatchObject({ status: "running", problem: null });
  await fleet.ok(["agent", "prompt", "claude", "hello", "--wait"]);
});

test("a listed server that belongs to someone else is marked, and never entered", async (context) => {
  if (process.getuid() !== 0) context.skip("only root can give a socket away");
  const fleet = startFleet({ config: '[adopt]\nservers = ["theirs"]\n' });
  await byHand(fleet, startUserServer(fleet, { server: "theirs" }), "theirs");
  chownSync(fleet.tmux("theirs", "display", "-p", "#{socket_path}"), 65534, 65534);
  expect((await fleet.ok(["ls"])).agents).toEqual([]);
  expect(await serverNamed(fleet, "theirs")).toMatchObject({
    status: "unavailable",
    problem: expect.stringContaining("another user"),
  });
});

test("a server is spoken to with its own program, even once that has been upgraded away", async () => {
  const fleet = startFleet();
  const theirs = join(fleet.home, "theirs/bin/tmux");
  mkdirSync(dirname(theirs), { recursive: true });
  // A relocatable build looks for its libraries beside itself.
  symlinkSync(join(realpathSync(TMUX), "../../lib"), join(theirs, "../../lib"));
  // RADAR_TEST_OTHER_TMUX names a tmux of another version, where one is at hand.
  const other = process.env.RADAR_TEST_OTHER_TMUX;
  if (!other) copyFileSync(TMUX, theirs);
  const run = (...args) => execFileSync(other ?? theirs, args, { env: fleet.env, encoding: "utf8" }).trim();
  const pid = run("-f", "/dev/null", "new-session", "-dP", "-F", "#{pid}", "claude");
  onTestFinished(() => process.kill(Number(pid)));
  rmSync(theirs, { force: true });
  expect(readlinkSync(`/proc/${pid}/exe`)).not.toBe(TMUX);
  fleet.script(
    "tmux",
    `case "$*" in *default*) echo "protocol version mismatch" >&2; exit 1 ;; esac; exec ${TMUX} "$@"`,
  );
  await fleet.startDaemon();
  await expect.poll(() => fleet.agents()).toMatchObject([{ state: "idle" }]);
  expect((await fleet.ok(["agent", "prompt", "claude", "two\nlines", "--wait"])).wait.state).toBe("done");
});

test("--here opens a window of the caller's tmux, with hooks and resume, and its secrets in no listing", async () => {
  const fleet = startFleet({ config: "[adopt]\nenabled = false\n" });
  const pane = startUserServer(fleet);
  const before = footprint(fleet);
  fleet.script("tmux", `echo "$*" >> "$HOME/tmux-commands"; exec ${TMUX} "$@"`);
  const env = { ...insideTmux(fleet, pane), API_TOKEN: "hunter2" };
  const agent = await fleet.launch("a", { env, args: ["--here"] });
  expect(await agent.get()).toMatchObject({ server: "default", workspace: "work", state: "idle" });
  expect((await fleet.ok(["agent", "prompt", "a", "hello", "--wait"])).delivery.status).toBe("accepted");
  await fleet.killDaemon();
  await fleet.ok(["restart", "a"]);
  const { args, env: given } = (await agent.log("start")).at(-1);
  expect([args.at(-2), given.API_TOKEN, (await agent.get()).server]).toEqual(["--resume", "hunter2", "default"]);
  const listings = [execFileSync("ps", ["-Aww", "-o", "args"]), readFileSync(join(fleet.home, "tmux-commands"))];
  expect(listings.join()).not.toContain(env.API_TOKEN);

  await fleet.ok(["stop", "a"]);
  expect(footprint(fleet)).toEqual(before);
  fleet.configure("[launch]\nhere = true\n");
  await fleet.ok(["daemon", "reload"]);
  expect((await (await fleet.launch("inside", { env })).get()).server).toBe("default");
  expect((await (await fleet.launch("outside")).get()).server).toBe("radar");
});
