import { once } from "node:events";
import { cpSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";

const request = (id, method, params) => `${JSON.stringify({ version: 2, id, method, params })}\n`;

/** A client that shares no code with Radar. It reads nothing until `replies` is called. */
async function dial(fleet) {
  const socket = createConnection(fleet.daemonRecord().socket);
  onTestFinished(() => socket.destroy());
  await once(socket, "connect");
  const replies = () => {
    const lines = [];
    createInterface({ input: socket }).on("line", (line) => lines.push(JSON.parse(line)));
    return lines;
  };
  return { socket: socket.on("error", () => {}), replies };
}

test("twenty clients starting at once get one daemon", async () => {
  const fleet = startFleet();
  const results = await Promise.all(Array.from({ length: 20 }, () => fleet.ok(["daemon", "start"])));
  expect(new Set(results.map(({ daemon }) => daemon.pid)).size).toBe(1);
  expect(readFileSync(join(fleet.state, "daemon.log"), "utf8").match(/daemon started/g)).toHaveLength(1);
});

test("a stale socket blocks no start, and a client with no runtime folder finds the same daemon", async () => {
  const fleet = startFleet();
  expect((await fleet.ok(["daemon", "status"])).daemon).toEqual({
    running: false,
    pid: null,
    version: null,
    socket: null,
  });
  const { id } = await (await fleet.launch("a")).get();
  await fleet.killDaemon();
  const { daemon } = await fleet.ok(["daemon", "start"]);
  expect([
    statSync(daemon.socket).mode & 0o777,
    statSync(dirname(daemon.socket)).mode & 0o777,
    statSync(fleet.state).mode & 0o777,
  ]).toEqual([0o600, 0o700, 0o700]);
  const cron = { env: { XDG_RUNTIME_DIR: undefined, TMUX_TMPDIR: undefined } };
  expect((await fleet.ok(["daemon", "status"], cron)).daemon).toEqual(daemon);
  expect((await fleet.ok(["ls"], cron)).agents).toMatchObject([{ id, name: "a", state: "idle" }]);
});

test("a daemon killed while tmux has news for it leaves no client behind, and the server can exit", async () => {
  const fleet = startFleet();
  await fleet.launch("a");
  const client = Number(fleet.tmux("radar", "list-clients", "-F", "#{client_pid}"));
  const { pid } = await fleet.call("radar.server.status").then(({ server }) => server);
  process.kill(pid, "SIGSTOP");
  fleet.call("radar.server.status").catch(() => {});
  await fleet.call("radar.hello");
  await fleet.killDaemon();
  process.kill(pid, "SIGCONT");
  await expect.poll(() => isAlive(client)).toBe(false);
  await fleet.killServer("radar");
});

test("sockets that are deleted are bound again, and no second daemon or tmux server starts", async () => {
  const fleet = startFleet();
  const before = await (await fleet.launch("a")).get();
  const { pid, socket } = fleet.daemonRecord();
  rmSync(dirname(socket), { recursive: true });
  rmSync((await fleet.call("radar.server.status")).server.socket);
  await fleet.launch("b");
  expect(fleet.daemonRecord().pid).toBe(pid);
  expect(await fleet.agents()).toMatchObject([before, { name: "b" }]);
});

test("two state folders that share a runtime folder each get their own daemon", async () => {
  const [one, two] = [startFleet(), startFleet()];
  two.env.XDG_RUNTIME_DIR = one.env.XDG_RUNTIME_DIR;
  await one.launch("a");
  await one.killDaemon();
  expect((await two.ok(["ls"])).agents).toEqual([]);
  expect((await one.ok(["ls"])).agents).toHaveLength(1);
});

test("a newer CLI replaces an older daemon under a running wait, and an older one does not", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  await agent.order({ prompt: "[hang]" });
  const before = await agent.becomes("working");
  const waiting = fleet.json(["agent", "wait", "a"]);
  const old = fleet.daemonRecord().pid;

  const newer = join(fleet.home, "newer");
  cpSync(join(ROOT, "dist"), join(newer, "dist"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(newer, "node_modules"));
  writeFileSync(join(newer, "package.json"), '{"version":"99.0.0"}');
  expect((await fleet.ok(["ls"], { program: join(newer, "dist/radar.js") })).agents).toEqual([before]);
  await expect.poll(() => isAlive(old)).toBe(false);
  expect((await fleet.ok(["daemon", "start"])).daemon.version).toBe("99.0.0");

  await agent.order({ finish: {} });
  expect(await waiting).toMatchObject({ status: 0, wait: { outcome: "reached", state: "done" } });
});

test("a daemon that the user stopped is not started by a status line or by events, which reconnects", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a");
  const { output } = fleet.radar(["events", "--json"]);
  await expect.poll(() => output.stdout).toContain('"type":"snapshot"');
  const { pid } = await agent.get();
  await fleet.ok(["daemon", "stop"]);
  await expect.poll(() => output.stderr).toContain("Waiting for it");
  expect(await fleet.radar(["ls", "--format", "status"])).toEqual({ status: 0, stdout: "", stderr: "" });
  await agent.order({ prompt: "hello" });
  expect([isAlive(pid), (await fleet.ok(["daemon", "status"])).daemon.running]).toEqual([true, false]);

  await fleet.ok(["daemon", "start"]);
  await expect.poll(() => output.stdout).toContain('"state":"done"');
  expect((await fleet.radar(["ls", "--format", "status"])).stdout).toBe("✓ 1 done\n");
});

test("bad requests get the protocol's errors, and the connection stays usable", async () => {
  const fleet = startFleet();
  await fleet.launch("a");
  const { socket, replies } = await dial(fleet);
  const lines = replies();
  socket.write(request("slow", "radar.agent.wait", { agent: "a", until: ["working"], timeout_ms: 600_000 }));
  socket.write(`nonsense\n[1]\n${"[".repeat(200_000)}\n${"x".repeat(9 << 20)}\n`);
  socket.write('{"version":1,"id":"v","method":"radar.hello"}\r\n');
  socket.write(
    request("m", "constructor") +
      request("p", "radar.agent.get", { agent: "a", extra: 1 }) +
      request("n", "radar.agent.get", { agent: "b" }),
  );
  socket.end(request("ok", "radar.snapshot", null));
  await expect.poll(() => lines.length).toBe(9);
  const bad = Array(4).fill(" bad_request");
  expect(lines.map(({ id, error }) => `${id} ${error?.code}`)).toEqual([
    ...bad,
    "v bad_version",
    "m unknown_method",
    "p bad_params",
    "n not_found",
    "ok undefined",
  ]);
});

test("a client that stops reading stalls nobody, has nothing piled up for it, and then gets a fresh snapshot", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("a", { witnesses: "hooks" });
  const [subscriber, flooder] = [await dial(fleet), await dial(fleet)];
  subscriber.socket.write(request("s", "radar.subscribe"));
  const flood = request("f", "radar.snapshot").repeat(200_000);
  flooder.socket.write(flood);

  const { id } = await agent.get();
  const RENAMES = 1500;
  for (let count = 1; count <= RENAMES; count++)
    await fleet.call("radar.agent.rename", { agent: id, name: `n${count}` });
  // The daemon has stopped reading the flood, so most of it is still on this side.
  expect(flooder.socket.writableLength).toBeGreaterThan(0);

  const lines = subscriber.replies();
  await expect
    .poll(() => lines.findLast(({ push }) => push?.type === "snapshot")?.push.agents[0].name)
    .toBe(`n${RENAMES}`);
  expect(lines.length).toBeLessThan(RENAMES);
  const revisions = lines.flatMap(({ push }) => push?.revision ?? []);
  expect(revisions).toEqual(revisions.toSorted((a, b) => a - b));
});
