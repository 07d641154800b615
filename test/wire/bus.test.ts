import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { filesUnder, outcome, startDaemon } from "./daemon.ts";
import { socketPaths } from "./peer.js";

const hello = (session) => ({ type: "hello", v: 1, session, pane: "w4:p2", ops: [] });
const tasks = (...list) => ({ type: "tasks", tasks: list });
const task = { id: "bg-9", state: "running", command: "make private-target", pid: 7310, output_bytes: 512 };

async function startBus() {
  const daemon = await startDaemon();
  const speak = (...lines) => {
    const connection = daemon.dial("bus");
    for (const line of lines) connection.send(line);
    return connection;
  };
  return { ...daemon, speak, sessions: async () => (await daemon.call("tasks.list")).sessions };
}

test("a list lives in memory while its newest connection does, and an empty one is not none", async () => {
  const { fleet, call, registered, speak, sessions } = await startBus();
  const session = randomUUID();
  await (await registered()).context(session);
  const first = speak(hello(session), { type: "novel" }, tasks({ ...task, novel: 1 }));
  const entry = (list) => [{ session, connected: true, last_updated_at: expect.any(Number), tasks: list }];
  await expect.poll(sessions).toEqual(entry([task]));
  const { revision } = await call("tasks.list");

  const renamed = { ...task, state: "a-new-word" };
  const second = speak(hello(session), tasks(renamed));
  await first.closed;
  await expect.poll(sessions).toEqual(entry([renamed]));
  expect((await call("tasks.list")).revision).toBeGreaterThan(revision);
  expect(
    filesUnder(fleet.home).filter(({ path, text }) => !path.startsWith(fleet.bin) && text.includes("private-target")),
  ).toEqual([]);

  second.send(tasks({ ...task, command: `\x1b[2J${"x".repeat(5000)}`, cwd: "/a\x07b" }));
  await expect.poll(async () => (await sessions())[0].tasks[0].command).toMatch(/^\P{Cc}{1,255}x$/u);
  second.send(tasks());
  await expect.poll(sessions).toEqual(entry([]));
  second.socket.destroy();
  await expect.poll(sessions).toEqual([]);
  expect([...first.lines, ...second.lines]).toEqual([]);
});

test("a wrong line closes its own connection and no other, and sessions are paged", async () => {
  const { call, speak, sessions } = await startBus();
  const ids = [1, 2, 3].map(() => randomUUID()).sort();
  for (const id of ids) speak(hello(id), tasks(task));
  const wrong = [
    [tasks(task)],
    [{ ...hello(ids[0]), v: 2 }],
    [{ type: "hello", v: 1 }],
    ["{not json"],
    ["[".repeat(200_000)],
    [hello(randomUUID()), tasks(task), tasks({ id: "no state" })],
    [hello(randomUUID()), { type: "tasks", tasks: {} }],
    [hello(randomUUID()), { type: "novel", padding: "x".repeat(1 << 20) }],
  ];
  await Promise.all(wrong.map((lines) => speak(...lines).closed));
  const endless = speak();
  endless.socket.write("x".repeat(2 << 20));
  await endless.closed;

  await expect.poll(async () => (await sessions()).map(({ session }) => session)).toEqual(ids);
  expect(await call("tasks.list", { limit: 2 })).toMatchObject({ sessions: [{}, {}], next_after: ids[1] });
  expect(await call("tasks.list", { after: ids[1] })).toMatchObject({
    sessions: [{ session: ids[2] }],
    next_after: null,
  });
});

test("pages of the largest lists stay within the line limit", async () => {
  const { call, speak } = await startBus();
  const many = Array.from({ length: 1000 }, (_, id) => ({ ...task, id: `t${id}`, command: "x".repeat(256) }));
  for (let count = 0; count < 5; count++) speak(hello(randomUUID()), tasks(...many));
  const listed = async (after) => {
    const { sessions, next_after } = await call("tasks.list", { after });
    return sessions.filter(({ tasks }) => tasks.length > 0).length + (next_after ? await listed(next_after) : 0);
  };
  await expect.poll(listed, { timeout: 5000 }).toBe(5);
});

test("with its socket taken the bus is off, and the rest works", async () => {
  const fleet = startFleet();
  const { bus } = socketPaths(fleet.env);
  mkdirSync(dirname(bus), { mode: 0o700 });
  const squatter = createServer((socket) => socket.destroy()).listen(bus);
  onTestFinished(() => squatter.close());
  await once(squatter, "listening");

  const { call, registered } = await startDaemon(fleet);
  const ping = await call("daemon.ping");
  expect(ping.tasks).toEqual({ available: false, error: expect.any(String) });
  expect(ping.contracts).not.toContain("tasks.list.v1");
  await expect(call("tasks.list")).rejects.toMatchObject({
    code: "backend_unavailable",
    message: expect.stringMatching(/bus off/i),
  });
  expect(await outcome((await registered()).publish("facts", {}))).toBe("ok");
});
