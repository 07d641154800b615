import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { METHODS } from "../../src/entries/methods.ts";
import { RADAR, ROOT, startFleet } from "../support/fleet.ts";
import { connected, library } from "./host.ts";

async function nextOf(updates, wanted) {
  for (;;) {
    const { value, done } = await updates.next();
    if (done || wanted(value)) return value;
  }
}

test("every method of the protocol is a function, and failures are RadarErrors", async () => {
  const { fleet, radar } = await connected();
  expect(readFileSync(`/proc/${fleet.daemonRecord().pid}/cmdline`, "utf8")).toContain(RADAR);
  const functionFor = (method) =>
    method
      .replace(/_(.)/g, (_match, letter) => letter.toUpperCase())
      .split(".")
      .reduce((group, word) => group?.[word], { radar });
  const own = Object.keys(METHODS).filter((method) => method.startsWith("radar."));
  expect(own.filter((method) => typeof functionFor(method) !== "function")).toEqual([]);

  expect(await radar.call("daemon.ping", {})).toMatchObject({ protocol: 2 });
  const error = await radar.agent.get({ agent: "nobody" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(library.RadarError);
  expect(error.code).toBe("not_found");
});

test("a launch has the caller's directory and environment, and an id makes a change happen once", async () => {
  const { fleet, radar } = await connected();
  process.env.SET_AFTER_THE_DAEMON_STARTED = "yes";
  const { agent } = await radar.launch({ kind: "claude", name: "a" });
  expect(agent).toMatchObject({ state: "idle", cwd: process.cwd() });
  const scripted = fleet.agent("a");
  expect((await scripted.log("start"))[0].env.SET_AFTER_THE_DAEMON_STARTED).toBe("yes");
  expect(await radar.agents.list()).toMatchObject([{ name: "a" }]);
  expect((await radar.pane.list()).panes).toMatchObject([{ id: agent.location.pane }]);

  for (const _try of [1, 2]) await radar.agent.prompt({ agent: "a", text: "hello" }, { id: "once" });
  expect((await radar.agent.wait({ agent: "a", delivery: "once" })).wait.outcome).toBe("reached");
  expect(await scripted.prompts()).toEqual(["hello"]);
});

test("a wait and a subscription outlast a crash, and a stop that they leave alone", async () => {
  const { fleet, radar } = await connected();
  await radar.launch({ kind: "claude", name: "a", cwd: fleet.project, prompt: "[hang]" });
  const agent = fleet.agent("a");
  await agent.becomes("working");
  const updates = radar.subscribe();
  const waiting = radar.agent.wait({ agent: "a" });
  expect((await updates.next()).value).toMatchObject({ type: "snapshot", agents: [{ name: "a" }] });

  await fleet.killDaemon();
  await nextOf(updates, ({ type }) => type === "down");
  expect((await updates.next()).value.type).toBe("snapshot");

  await fleet.ok(["daemon", "stop"]);
  await expect(radar.agents.list()).rejects.toMatchObject({ code: "daemon_stopped" });
  await expect(library.connect({ start: false })).rejects.toMatchObject({ code: "daemon_stopped" });
  expect((await radar.agent.wait({ agent: "a", timeout_ms: 1 })).wait.outcome).toBe("no_signal");
  // A second replacement for the crashed daemon, slow enough to start only now.
  const late = await fleet.radar(["daemon"], { env: { RADAR_UNLESS_STOPPED: "1" } });
  expect(late).toMatchObject({ status: 1, stderr: expect.stringContaining("was stopped") });
  expect(fleet.daemonRecord()).toEqual({ stopped: true });

  await fleet.startDaemon();
  expect(await radar.agents.list()).toHaveLength(1);
  await nextOf(updates, ({ type }) => type === "snapshot");
  await agent.order({ finish: {} });
  expect((await waiting).wait.outcome).toBe("reached");

  const cancel = new AbortController();
  const cancelled = radar.agent.wait({ agent: "a", until: ["exited"] }, { signal: cancel.signal });
  cancel.abort();
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });

  const endless = radar.agent.wait({ agent: "a", until: ["exited"] });
  const last = nextOf(updates, () => false);
  radar.close();
  await expect(endless).rejects.toMatchObject({ code: "closed" });
  expect(await last).toBeUndefined();
});

test("a subscriber that stops reading gets a snapshot in place of what it missed", async () => {
  const { fleet, radar } = await connected();
  const publisher = library.createPublisher({ source: "test" });
  onTestFinished(() => publisher.close());
  const updates = radar.subscribe();
  await updates.next();
  const { pushes } = await fleet.subscribe();
  // More than the socket and the daemon will hold for one reader.
  for (let turn = 0; JSON.stringify(pushes).length < 1 << 20; turn++)
    for (const filler of "abcdefghij") await publisher.publish("facts", { model: `${turn}${filler.repeat(1000)}` });
  await publisher.publish("facts", { model: "last" });
  expect(await nextOf(updates, ({ type }) => type === "snapshot")).toMatchObject({ agents: [{ model: "last" }] });
});

test("the fan-out example asks three agents, and ends by itself", async () => {
  const fleet = startFleet();
  const run = await fleet.radar(["claude", "Review it."], { program: join(ROOT, "examples/fan-out.js") });
  expect(run).toEqual({
    status: 0,
    stdout: "review-correctness: PONG\nreview-speed: PONG\nreview-clarity: PONG\n",
    stderr: "",
  });
  expect(await fleet.agents()).toEqual([]);
});
