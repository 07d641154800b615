// Registers 1,000 agents with one channel each, and renews every lease once in 15 s, evenly spread. A bare Node
// server, which only parses and answers, gets the same requests over the same seconds.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { cpuPercent } from "../measure/usage.js";
import { timesBaseline } from "../report.js";
import { dial } from "../rig/client.js";
import { startRadar } from "../rig/fleet.js";

const AGENTS = 1000;
const HEARTBEAT_MS = 15_000;
const BARE_SERVER = fileURLToPath(new URL("../rig/bare-server.js", import.meta.url));

/** Returns the means to publish its state, and so renew its lease, on any connection. */
async function register(client, index) {
  const publisher = { source: "bench", incarnation: randomUUID() };
  const { agent_id } = (await client.call("agent.register", { ...publisher, label: `worker-${index}` })).registration;
  const { writer } = await client.call("agent.acquire", { agent_id, channel: "execution", publisher });
  const fixed = { agent_id, channel: "execution", writer_handle: writer.handle, snapshot: { activity: "idle" } };
  let sequence = 0;
  return (connection) =>
    connection.call("agent.publish", { ...fixed, sequence: ++sequence, observed_at: new Date().toISOString() });
}

/** One renewal each, spread evenly: every one of them wakes the server, which is the dearest case. */
async function cpuOfOneRound(pid, renewals, send) {
  const cpu = cpuPercent({ pid }, HEARTBEAT_MS);
  const startedAt = performance.now();
  for (const [index, renew] of renewals.entries()) {
    await sleep(startedAt + (HEARTBEAT_MS * index) / renewals.length - performance.now());
    await send(renew);
  }
  return (await cpu).pid;
}

const onNewConnection = (socket) => async (renew) => {
  const connection = await dial(socket);
  await renew(connection);
  connection.close();
};

export async function leases(installation) {
  const { client, dashboard } = await startRadar(installation);
  const bareSocket = join(installation.home, "bare.sock");
  const bare = spawn(installation.node, [BARE_SERVER, bareSocket]);
  await once(bare.stdout, "data");
  const bareClient = await dial(bareSocket);
  const { pid, socket } = installation.daemon();
  const ways = {
    "a kept connection": [(renew) => renew(client), (renew) => renew(bareClient)],
    "a new connection each": [onNewConnection(socket), onNewConnection(bareSocket)],
  };

  const renewals = [];
  for (let index = 0; index < AGENTS; index++) renewals.push(await register(client, index));
  for (const send of Object.values(ways).flat()) for (const renew of renewals) await send(renew);
  await dashboard.showsCount("idle", AGENTS);

  const rows = [];
  for (const [way, [toRadar, toBare]] of Object.entries(ways)) {
    const [value, baseline] = await Promise.all([
      cpuOfOneRound(pid, renewals, toRadar),
      cpuOfOneRound(bare.pid, renewals, toBare),
    ]);
    const measure = `Daemon's CPU, 1,000 leases renewed on ${way}`;
    rows.push({
      measure,
      value,
      unit: "%",
      baseline: { name: "bare Node", value: baseline },
      budget: timesBaseline(2.5),
    });
  }
  await dashboard.showsCount("idle", AGENTS);
  bare.kill();
  return rows;
}
