import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { filesUnder, outcome, startDaemon } from "./daemon.ts";
import { birthOf } from "./peer.js";

const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const UUID = expect.stringMatching(/^[0-9a-f-]{36}$/);
const observed_at = "2020-01-01T00:00:00.000Z";
const working = { activity: "working" };

test("the handshake has every key, and advertises only what is served", async () => {
  const { call } = await startDaemon();
  const ping = await call("daemon.ping", { from: "a later client" });
  expect({ ...ping, contracts: ping.contracts.toSorted() }).toEqual({
    protocol: 2,
    revision: 2,
    backend: "tmux",
    instance: "radar",
    tasks: { available: true, error: null },
    contracts: [
      "events.v1",
      "registry.facts.v1",
      "registry.v1",
      "spawn.close.v1",
      "spawn.exit_observation.v1",
      "spawn.launch_context.v1",
      "spawn.v1",
      "tasks.list.v1",
    ],
  });
  for (const method of ["mux.input", "topology.list", "lifecycle.stop", "observation.get", "agent.presence", "ping"])
    expect(await outcome(call(method)), method).toBe("unknown_method");
  expect(await call("mux.observe")).toEqual({ inventory: { workspaces: [], tabs: [], panes: [], agents: [] } });
});

test("a registration is immutable, and keeps its launch details to itself", async () => {
  const { call } = await startDaemon();
  const identity = { source: "kestrel", incarnation: randomUUID() };
  const launch = { executable: "/secret/pi", argv: ["secret"], cwd: "/secret", provenance: "secret", revision: "r1" };
  const { registration } = await call("agent.register", { ...identity, label: "docs", launch });
  expect(registration).toEqual({
    ...identity,
    version: 1,
    agent_id: UUID,
    registered_at: TIME,
    label: "docs",
    process_claimed: false,
    launch: { available: true, revision: "r1" },
  });
  expect(await call("agent.register", { launch, label: "docs", ...identity })).toEqual({ registration });
  expect(await outcome(call("agent.register", { ...identity, label: "docs" }))).toBe("refused");
  expect((await call("agent.get", { agent_id: registration.agent_id })).agent).toEqual({
    registration,
    process: { claimed: false, verification: "unavailable" },
    execution: null,
    assignment: null,
    facts: null,
    context: null,
  });
  const everything = await Promise.all(["agent.list", "events.read", "radar.snapshot"].map((method) => call(method)));
  expect(JSON.stringify(everything)).not.toContain("secret");

  const bad = [{ incarnation: "x" }, { label: "" }, { label: "a\x1bb" }, { label: "é".repeat(513) }, { surprise: 1 }];
  for (const extra of [...bad, { launch: { ...launch, cwd: "relative" } }])
    expect(await outcome(call("agent.register", { ...identity, ...extra }))).toBe("bad_params");
  expect(
    await outcome(call("agent.register", { source: "s", incarnation: randomUUID(), spawn_token: "made-up" })),
  ).toBe("refused");
  expect(await outcome(call("agent.get", { agent_id: randomUUID() }))).toBe("not_found");
});

test("a higher sequence replaces a value whole, a replay changes nothing, and the rest is refused", async () => {
  const { registered } = await startDaemon();
  const peer = await registered();
  const writer = await peer.acquire("execution");
  expect(writer).toEqual({ ...peer.publisher, handle: UUID, generation: 1, sequence: 0 });
  expect(await peer.acquire("execution")).toEqual(writer);

  const at = (sequence, snapshot, extra) => peer.publish("execution", snapshot, { sequence, observed_at, ...extra });
  await at(1, { activity: "blocked", waiting_reason: "permission" });
  const channel = await at(5, { activity: "musing" });
  const lease = {
    ...peer.publisher,
    generation: 1,
    sequence: 5,
    lease_ms: 30_000,
    received_at: TIME,
    expires_at: TIME,
  };
  expect(channel).toMatchObject({
    version: 1,
    agent_id: peer.agent_id,
    channel: "execution",
    writer: { ...writer, sequence: 5 },
    snapshot: { ...lease, handle: writer.handle, restored: false, freshness: "fresh" },
  });
  expect(channel.snapshot.snapshot).toEqual({ activity: "musing" });
  expect(await at(5, { activity: "musing" })).toEqual(channel);

  for (const request of [
    at(5, working),
    at(5, { activity: "musing" }, { lease_ms: 2000 }),
    at(4, { activity: "musing" }),
    at(6, { ...working, role: "another channel's" }),
    at(6, working, { writer_handle: randomUUID() }),
  ].map(outcome))
    expect(await request).toBe("refused");
  for (const facts of [
    { context_window: { tokens: 2, window: 1 } },
    { background_started_unix_ms: -1 },
    { background_tasks: [1, 2].map(() => ({ id: "same", phase: "running" })) },
  ])
    expect(await outcome(peer.publish("facts", facts))).toMatch(/^(bad_params|refused)$/);
  expect(await outcome(at(6, working, { lease_ms: 999 }))).toMatch(/^(bad_params|refused)$/);
  expect(await outcome(at(6, working, { agent_id: randomUUID() }))).toBe("not_found");

  await peer.publish("facts", {});
  await peer.publish("assignment", { activity: "waiting", request: "r", awaited: ["w"] });
  await peer.context(null);
  expect((await peer.get()).execution.snapshot.snapshot).toEqual({ activity: "musing" });
  expect(JSON.stringify(await peer.get())).not.toContain("handle");
});

test("a writer is replaced only by name, once it is silent, retired or expired, and is then fenced", async () => {
  const { registered, rivalOf } = await startDaemon();
  const peer = await registered();
  const rival = rivalOf(peer);
  const nameOf = (channel) => ({ generation: peer.writers[channel].generation, handle: peer.writers[channel].handle });

  await peer.acquire("assignment");
  expect(await outcome(rival.acquire("assignment"))).toBe("refused");
  expect(await outcome(rival.acquire("assignment", { ...nameOf("assignment"), generation: 2 }))).toBe("refused");
  expect(await rival.acquire("assignment", nameOf("assignment"))).toMatchObject({ generation: 2, sequence: 0 });
  expect(await outcome(peer.publish("assignment", working))).toBe("refused");
  expect(await outcome(peer.retire("assignment"))).toBe("refused");

  await peer.publish("facts", { model: "m" });
  expect(await outcome(rival.acquire("facts", nameOf("facts")))).toBe("refused");
  expect(await peer.retire("facts")).toMatchObject({ writer: { retired_at: TIME }, snapshot: { freshness: "stale" } });
  expect(await outcome(peer.publish("facts", {}))).toBe("refused");
  await rival.acquire("facts", nameOf("facts"));

  await peer.publish("execution", working, { lease_ms: 1000, observed_at: "2999-01-01T00:00:00.000Z" });
  await expect.poll(async () => (await peer.get()).execution.snapshot.freshness).toBe("stale");
  await rival.acquire("execution", nameOf("execution"));
  expect((await peer.get()).execution).toMatchObject({
    writer: { ...rival.publisher, generation: 2 },
    snapshot: { ...peer.publisher, generation: 1, freshness: "stale", snapshot: working },
  });
  expect(await outcome(peer.publish("execution", working))).toBe("refused");
  expect((await rival.publish("execution", working)).snapshot).toMatchObject({ generation: 2, freshness: "fresh" });
});

test("the context binds on its first call, and a lost reply can be replayed", async () => {
  const { registered, rivalOf } = await startDaemon();
  const peer = await registered();
  const session = randomUUID();
  const opening = { sequence: 1, observed_at, writer_handle: undefined };
  const first = await peer.context(session, opening);
  expect(first).toMatchObject({
    writer: { handle: UUID, generation: 1, sequence: 1 },
    context: { version: 1, agent_id: peer.agent_id, context: { session, freshness: "fresh" } },
    warning: null,
  });
  expect(JSON.stringify(first.context)).not.toContain("handle");
  expect(await peer.context(session, opening)).toEqual({ ...first, warning: expect.any(String) });
  expect(await outcome(peer.context(null, opening))).toBe("refused");
  expect(await outcome(rivalOf(peer).context(null))).toBe("refused");
  await peer.context(null, { context: { session: null, launch_identity: { anything: 1 } } });
  expect((await peer.get()).context.context.session).toBeNull();
});

test("after a crash values are stale and restored, handles still work, and cursors expire", async () => {
  const { fleet, call, registered } = await startDaemon();
  const peer = await registered();
  await peer.publish("execution", working, { observed_at });
  await peer.context(randomUUID());
  const { epoch, tail } = await call("events.read");
  await fleet.killDaemon();
  await fleet.startDaemon();

  const stale = { freshness: "stale", restored: true };
  expect(await peer.get()).toMatchObject({
    execution: { snapshot: { ...stale, snapshot: working } },
    context: { context: stale },
  });
  const replay = { sequence: 1, observed_at };
  expect((await peer.publish("execution", working, replay)).snapshot).toMatchObject(stale);
  expect((await peer.publish("execution", working)).snapshot).toMatchObject({ freshness: "fresh", restored: false });
  expect((await peer.context(null)).context.context.freshness).toBe("fresh");
  expect((await call("events.read", { epoch, after: tail })).cursor_expired.epoch).not.toBe(epoch);
});

test("a heartbeat that changes nothing writes nothing and wakes nobody", async () => {
  const { fleet, call, registered } = await startDaemon();
  const peer = await registered({ process: birthOf(process.pid), label: "steady" });
  const session = randomUUID();
  const beat = () => Promise.all([peer.publish("execution", working), peer.context(session)]);
  await beat();
  await expect.poll(() => fleet.agents()).toMatchObject([{ session_id: session }]);
  const { pushes } = await fleet.subscribe();
  const { epoch, tail } = await call("events.read");
  const before = filesUnder(fleet.state);

  for (let count = 0; count < 50; count++) await beat();
  expect(await call("events.read", { epoch, after: tail })).toMatchObject({ events: [] });
  expect(
    filesUnder(fleet.state)
      .filter(({ text }, index) => text !== before[index]?.text)
      .map(({ path }) => path),
  ).toEqual([]);
  await peer.publish("facts", { model: "changed" });
  await expect.poll(() => pushes.at(-1).changed).toMatchObject([{ model: "changed" }]);
  expect(pushes).toHaveLength(2);
});

test("claims are verified, and the list is sorted and paged within the line limit", async () => {
  const { call, registered } = await startDaemon();
  const birth = birthOf(process.pid);
  for (const [claim, verification] of [
    [birth, "verified"],
    [{ ...birth, start_ticks: birth.start_ticks + 1 }, "mismatched"],
    [{ ...birth, boot_id: randomUUID() }, "mismatched"],
    [{ ...birth, pid: 2 ** 22 + 1 }, "absent"],
  ])
    expect((await (await registered({ process: claim })).get()).process).toEqual({
      claimed: true,
      claim,
      verification,
    });

  const awaited = Array(64).fill("x".repeat(1024));
  for (let count = 0; count < 20; count++) await (await registered()).publish("assignment", { ...working, awaited });
  for (const limit of [7, 100]) {
    const ids = [];
    let page = { next: undefined };
    while (page.next !== null) {
      page = await call("agent.list", { after: page.next, limit });
      expect(page.agents.length).toBeLessThanOrEqual(limit);
      ids.push(...page.agents.map(({ registration }) => registration.agent_id));
    }
    expect(ids).toEqual([...new Set(ids)].sort());
    expect(ids).toHaveLength(24);
  }
  for (const limit of [0, 101]) expect(await outcome(call("agent.list", { limit }))).toBe("bad_params");
});

test("events come in order, from a cursor", async () => {
  const { call, registered } = await startDaemon();
  const peer = await registered();
  await peer.publish("execution", working);
  const { epoch, events, cursor, tail, more } = await call("events.read");
  const kinds = events.map(({ kind }) => kind).filter((kind) => /registered|published/.test(kind));
  expect(kinds).toEqual(["agent.registered", "execution.published"]);
  expect(events.at(-1)).toMatchObject({ seq: tail, at: TIME, agent_id: peer.agent_id });
  expect({ cursor, more }).toEqual({ cursor: { epoch, sequence: tail }, more: false });
  expect(await call("events.read", { limit: 1 })).toMatchObject({ cursor: { sequence: events[0].seq }, more: true });
  expect(await call("events.read", { epoch, after: tail, wait_ms: 10 })).toMatchObject({ events: [], cursor });
  for (const params of [{ epoch, after: tail + 1 }, { epoch: randomUUID() }])
    expect(await call("events.read", params)).toEqual({ cursor_expired: { epoch, cursor, earliest: 1 } });

  await peer.retire("execution");
  const next = await call("events.read", { epoch, after: tail, wait_ms: 1000 });
  expect(next.events).toMatchObject([{ kind: "execution.retired" }]);
});
