import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { outcome, startDaemon } from "./daemon.ts";

const ping = (id, extra) => ({ version: 2, id, method: "daemon.ping", ...extra });
const nested = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;

test("each wrong line gets its code, and the connection stays usable", async () => {
  const { dial, registered } = await startDaemon();
  const peer = await registered();
  const { handle } = await peer.acquire("facts");
  const withNesting = (method, params) => JSON.stringify(ping("n", { method, params })).replace('"NESTED"', nested);
  const publish = { agent_id: peer.agent_id, channel: "facts", writer_handle: handle, sequence: 1 };
  const context = { agent_id: peer.agent_id, publisher: peer.publisher, sequence: 1 };
  const cases = [
    ["{oops", "", "bad_request"],
    ["[]", "", "bad_request"],
    ["null", "", "bad_request"],
    [nested, "", "bad_request"],
    [ping(undefined), "", "bad_request"],
    [ping(7), "", "bad_request"],
    [ping("x".repeat(257)), "", "bad_request"],
    [ping("big", { padding: "x".repeat(9 << 20) }), "", "bad_request"],
    [ping("v", { version: 1 }), "v", "bad_version"],
    [ping("m", { method: "constructor" }), "m", "unknown_method"],
    [ping("p", { method: "agent.list", params: { surprise: 1 } }), "p", "bad_params"],
    [ping("p", { method: "agent.list", params: [] }), "p", "bad_params"],
    [withNesting("agent.publish", { ...publish, snapshot: { model: "NESTED" } }), "n", "bad_params"],
    [withNesting("agent.context", { ...context, context: { session: null, launch_identity: "NESTED" } }), "n"],
    [withNesting("radar.agent.get", { agent: { length: "NESTED" } }), "n", "bad_params"],
    [ping("l", { method: "radar.agent.get", params: { agent: { length: { toString: 1 } } } }), "l", "bad_params"],
    [ping("null", { params: null }), "null"],
  ];
  const { send, lines } = dial("control");
  for (const [index, [line, id, code]] of cases.entries()) {
    send(line);
    await expect.poll(() => lines.length, { interval: 5 }).toBe(index + 1);
    const answer = code ? { error: { code, message: expect.any(String) } } : { result: expect.any(Object) };
    expect(lines[index], `case ${index}`).toEqual({ id, ...answer });
  }
});

test("half-written lines, unread floods and a storm of sequences harm nobody else", async () => {
  const { fleet, call, dial, registered } = await startDaemon();
  const { pid } = fleet.daemonRecord();
  const peer = await registered();

  const line = Buffer.from(`${JSON.stringify(ping("é"))}\n`);
  const middleOfCharacter = line.indexOf("é") + 1;
  const slow = dial("control");
  slow.socket.write(line.subarray(0, middleOfCharacter));
  const registering = ping("r", { method: "agent.register", params: { source: "cut", incarnation: randomUUID() } });
  for (let count = 0; count < 50; count++) dial("control").socket.end(JSON.stringify(registering).slice(0, -1));
  dial("control")
    .socket.pause()
    .write(`${JSON.stringify(ping("unread"))}\n`.repeat(10_000));
  const garbage = dial("control");
  garbage.socket.write(Buffer.from("\xff\x00{\n".repeat(3000), "latin1"));
  dial("bus").socket.write('{"type":"novel"}\n'.repeat(20_000));

  await peer.acquire("execution");
  const sequences = Array.from({ length: 40 }, (_, index) => ((index * 17) % 40) + 1);
  const outcomes = await Promise.all(
    sequences.map((sequence) => outcome(peer.publish("execution", { activity: `step ${sequence}` }, { sequence }))),
  );
  expect(new Set(outcomes)).toEqual(new Set(["ok", "refused"]));
  expect((await call("agent.list")).agents).toMatchObject([
    { execution: { snapshot: { sequence: 40, snapshot: { activity: "step 40" } } } },
  ]);

  slow.socket.write(line.subarray(middleOfCharacter));
  await expect.poll(() => slow.lines).toMatchObject([{ id: "é", result: { protocol: 2 } }]);
  await expect.poll(() => garbage.lines.length).toBe(3000);
  expect((await call("radar.hello")).pid).toBe(pid);
});
