// Starts 20 more installations of 50 registered agents, behind a command that logs the link. Counts the bytes of 8
// idle seconds, and times 150 moves while 20 rows change a second.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, ranked } from "../measure/percentile.js";
import { cpuPercent, pssMegabytes, sum } from "../measure/usage.js";
import { atMost, note } from "../report.js";
import { dial } from "../rig/client.js";
import { startRadar } from "../rig/fleet.js";
import { Installation, RADAR } from "../rig/installation.js";

const HOSTS = 20;
const AGENTS = 50;
const KEYS = 150;
const IDLE_MS = 8000;
const CHURN_MS = 3000;
const TAP = 'log=$1; shift; tee -a "$log.up" | "$@" | tee -a "$log.down"';
const KEEP_ALIVE = /^\{"type":"p[io]ng"\}$/;

/** The host of a heading, or the name of an agent. */
const selectedIn = (lines) => /^│▌[^│]*?(h\d\d\S*)/m.exec(lines.join("\n"))?.[1];

/** Returns the means to flip its state. */
async function addRow(client, label) {
  const publisher = { source: "bench", incarnation: randomUUID() };
  const { agent_id } = (await client.call("agent.register", { ...publisher, label })).registration;
  const { writer } = await client.call("agent.acquire", { agent_id, channel: "execution", publisher });
  const fixed = { agent_id, channel: "execution", writer_handle: writer.handle, lease_ms: 300_000 };
  let sequence = 0;
  const flip = () =>
    client.call("agent.publish", {
      ...fixed,
      sequence: ++sequence,
      snapshot: { activity: sequence % 2 ? "idle" : "working" },
    });
  await flip();
  return flip;
}

async function addHost(here, { client }, there, name) {
  const prefix = ["env", ...Object.entries(there.env).map(([key, value]) => `${key}=${value}`)];
  const log = join(here.home, name);
  await client.call("radar.host.add", { name, radar: RADAR, command: ["sh", "-c", TAP, "sh", log, ...prefix] });
  const far = await dial(there.daemon().socket);
  const flips = await Promise.all(Array.from({ length: AGENTS }, (_, index) => addRow(far, `agent-${index}`)));
  return { flips, traffic: () => ["up", "down"].map((way) => readFileSync(`${log}.${way}`, "latin1")) };
}

/** Changes rows, each host in turn, until the function that it returns is called. */
function churn(hosts, perSecond) {
  let turn = 0;
  const timer = setInterval(() => {
    const { flips } = hosts[turn % HOSTS];
    void flips[Math.floor(turn++ / HOSTS) % AGENTS]();
  }, 1000 / perSecond);
  return () => {
    clearInterval(timer);
    return turn;
  };
}

async function measure(installation, machines) {
  const radar = await startRadar(installation);
  const { dashboard } = radar;
  const hosts = [];
  // A few at a time, so that no link is starved while the others start.
  for (let at = 0; at < HOSTS; at += 4)
    hosts.push(
      ...(await Promise.all(
        machines.slice(at, at + 4).map((there, index) => addHost(installation, radar, there, `h${10 + at + index}`)),
      )),
    );
  await dashboard.showsCount("idle", HOSTS * AGENTS);
  const processes = { daemon: installation.daemon().pid, dashboard: dashboard.pid };
  await sleep(1000);

  const before = hosts.map(({ traffic }) => traffic());
  const idle = await cpuPercent(processes, IDLE_MS);
  const lines = hosts
    .flatMap(({ traffic }, host) => traffic().flatMap((text, way) => text.slice(before[host][way].length).split("\n")))
    .filter(Boolean);
  const bytesOf = (some) => sum(some.map((line) => line.length + 1));
  const keepAlives = lines.filter((line) => KEEP_ALIVE.test(line));
  if (keepAlives.length < HOSTS) throw new Error("The taps saw no keep-alives, so they would miss anything else too.");
  note("CPU, idle", idle, "%");
  note("Each idle host in a minute", { "keep-alives": (bytesOf(keepAlives) / HOSTS) * (60_000 / IDLE_MS) }, "B");

  dashboard.type("gd");
  await dashboard.showsText("Overview");
  const stopTrickle = churn(hosts, HOSTS);
  const moves = [];
  for (let key = 0; key < KEYS; key++) {
    const was = selectedIn(dashboard.lines());
    const sentAt = dashboard.type("j");
    moves.push((await dashboard.shows("the next row", (lines) => (selectedIn(lines) ?? was) !== was)) - sentAt);
    await sleep(15);
  }
  stopTrickle();
  note("Key to frame", { median: percentile(moves, 50) }, "ms");

  const received = () => sum(hosts.map(({ traffic }) => traffic()[1].length));
  const [had, stopChurn] = [received(), churn(hosts, 100)];
  const busy = await cpuPercent(processes, CHURN_MS);
  const changes = stopChurn();
  note(`CPU at ${Math.round((changes * 1000) / CHURN_MS)} changes a second`, busy, "%");
  note("Sent for each change", { row: (received() - had) / changes }, "B");
  note("Memory", pssMegabytes(processes), "MB");

  return [
    {
      measure: "Key to frame, 20 hosts of 50 agents, 20 changes a second, p95",
      ...ranked(moves, 95),
      unit: "ms",
      budget: atMost(16),
    },
    {
      measure: "Sent by and to 20 idle hosts in 8 s, beyond keep-alives",
      value: bytesOf(lines) - bytesOf(keepAlives),
      unit: "B",
      budget: atMost(0),
    },
  ];
}

export async function hosts(installation) {
  const machines = Array.from({ length: HOSTS }, () => new Installation());
  // This daemon first: its links would start theirs again.
  const dispose = () => {
    for (const one of [installation, ...machines.splice(0)]) one.dispose();
  };
  process.once("exit", dispose);
  try {
    for (const machine of machines) machine.prepare({ ownNode: false });
    return await measure(installation, machines);
  } finally {
    process.off("exit", dispose);
    dispose();
  }
}
