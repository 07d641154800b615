import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startFleet } from "../support/fleet.ts";
import { enterFleet, library } from "./host.ts";

function publish(fleet, options) {
  const problems = [];
  const onProblem = ({ code }, channel) => {
    problems.push([code, channel]);
    throw new Error("a host's own bug");
  };
  const publisher = library.createPublisher({ source: "test", onProblem, ...options });
  onTestFinished(() => publisher.close());
  const record = async () => (await fleet.call("agent.get", { agent_id: publisher.agentId })).agent;
  return { publisher, problems, record };
}

const fresh = (snapshot) => ({ snapshot: { freshness: "fresh", snapshot } });

test("on macOS too, its process is verified", async () => {
  const fleet = enterFleet();
  process.env.RADAR_PLATFORM = fleet.env.RADAR_PLATFORM = "macos";
  await fleet.startDaemon();
  const { publisher, record } = publish(fleet);
  await publisher.publish("execution", { activity: "working" });
  await expect.poll(record).toMatchObject({ process: { verification: "verified" } });
});

test("it waits for a daemon, goes on after a restart or a lost store, and retires on close", async () => {
  const fleet = enterFleet();
  const { publisher, problems, record } = publish(fleet, { leaseMs: 300_000 });
  const session = randomUUID();
  publisher.setSession(session);
  expect(await publisher.publish("execution", { activity: "working" })).toBe("pending");
  expect(problems).toEqual([["daemon_absent", null]]);

  await fleet.startDaemon();
  const context = { context: { session, freshness: "fresh" } };
  await expect.poll(record).toMatchObject({ execution: fresh({ activity: "working" }), context, facts: null });
  expect((await record()).process).toMatchObject({ verification: "verified", claim: { pid: process.pid } });

  const first = publisher.agentId;
  await fleet.ok(["daemon", "stop"]);
  expect(await publisher.publish("facts", { model: "m" })).toBe("pending");
  expect(fleet.daemonRecord()).toEqual({ stopped: true });
  await fleet.startDaemon();
  const everything = { execution: fresh({ activity: "working" }), facts: fresh({ model: "m" }), context };
  await expect.poll(record).toMatchObject(everything);
  expect(publisher.agentId).toBe(first);

  await fleet.killDaemon();
  for (const file of readdirSync(fleet.state)) if (file.startsWith("radar.db")) rmSync(join(fleet.state, file));
  await fleet.startDaemon();
  await expect.poll(record).toMatchObject(everything);

  publisher.publish("execution", { activity: "idle" });
  await publisher.close();
  expect((await record()).execution).toMatchObject({
    writer: { retired_at: expect.any(String) },
    snapshot: { snapshot: { activity: "idle" } },
  });
  expect(await publisher.publish("facts", {})).toBe("closed");
});

test("a bad value costs only itself, a fenced channel stops for good, and the others keep their leases", async () => {
  const fleet = enterFleet();
  await fleet.startDaemon();
  const { publisher, problems, record } = publish(fleet, { leaseMs: 1000 });
  expect(await publisher.publish("execution", { activity: "" })).toBe("rejected");
  expect(await publisher.publish("execution", { activity: "idle", model: "misplaced" })).toBe("rejected");
  expect(await publisher.publish("execution", { activity: "idle" })).toBe("published");

  const owner = { source: "owner", incarnation: randomUUID() };
  await fleet.call("agent.acquire", { agent_id: publisher.agentId, channel: "assignment", publisher: owner });
  for (const activity of ["working", "idle"])
    expect(await publisher.publish("assignment", { activity })).toBe("fenced");

  const { sequence } = (await record()).execution.writer;
  await expect.poll(async () => (await record()).execution.writer.sequence).toBeGreaterThan(sequence + 1);
  expect(problems).toEqual([
    ["rejected", "execution"],
    ["rejected", "execution"],
    ["fenced", "assignment"],
  ]);
});

test("a publisher that is never closed lets its process end, with or without a daemon", async () => {
  const fleet = startFleet();
  const program = join(fleet.project, "forgetful.cjs");
  writeFileSync(
    program,
    `require(${JSON.stringify(ROOT)}).createPublisher({ source: "x" }).publish("facts", {}).then(console.log);`,
  );
  expect(await fleet.radar([], { program })).toEqual({ status: 0, stdout: "pending\n", stderr: "" });
  await fleet.startDaemon();
  expect(await fleet.radar([], { program })).toEqual({ status: 0, stdout: "published\n", stderr: "" });
});

test("the publisher example, run in a pane, is that pane's agent", async () => {
  const fleet = startFleet();
  const example = join(ROOT, "examples/publisher.js");
  const { agent } = await fleet.ok(["launch", "node", "--name", "toy", "--no-wait", "--", example]);
  const toy = fleet.agent(agent.id);
  const { location } = await toy.becomes({ state: "idle", model: "upper-case-1" });
  expect((await fleet.call("agent.list")).agents).toMatchObject([{ registration: { label: "shouter", location } }]);
  await toy.type("hello", "Enter");
  await toy.becomes("done");
  expect(await toy.screen()).toContain("HELLO");
});
