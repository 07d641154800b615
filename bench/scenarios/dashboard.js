// Registers 50 rows and then 1,000, and starts a dashboard and ccmanager 15 times at each size. Then moves down 200
// rows, re-sorts 30 times, and counts the bytes written.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost, note, timesBaseline } from "../report.js";
import { FLEET_SIZE, startRadar } from "../rig/fleet.js";
import { RADAR } from "../rig/installation.js";
import { ccmanager, makeRepository, OFFLINE } from "../rig/peers.js";
import { Terminal } from "../rig/terminal.js";

const ROWS = 1000;
const STARTS = 15;
const KEYS = 200;
const QUIET_MS = 5000;
/** At the default `appearance.fps`. */
const STEP_MS = 250;

async function firstFrame(installation, name, argv, sign) {
  const terminal = new Terminal(installation, name, [...OFFLINE, ...argv]);
  const elapsed = (await terminal.showsText(sign)) - terminal.startedAt;
  installation.tmux("terminal", "kill-session", "-t", name);
  await sleep(200);
  return elapsed;
}

async function firstFrameBeside(installation, peer, size) {
  const [ours, theirs] = [[], []];
  for (let run = 0; run < STARTS; run++) {
    ours.push(await firstFrame(installation, `radar-${size}-${run}`, [installation.node, RADAR], "row-1000"));
    theirs.push(await firstFrame(installation, `peer-${size}-${run}`, [peer], "CCManager"));
  }
  return {
    measure: `First frame, ${size.toLocaleString("en")} rows, median`,
    ...ranked(ours, 50),
    unit: "ms",
    baseline: { name: "ccmanager, empty", value: percentile(theirs, 50) },
    budget: timesBaseline(0.35),
  };
}

async function addRow(client, label) {
  const publisher = { source: "bench", incarnation: randomUUID() };
  const { agent_id } = (await client.call("agent.register", { ...publisher, label })).registration;
  const { writer } = await client.call("agent.acquire", { agent_id, channel: "execution", publisher });
  let sequence = 0;
  const publish = (activity) =>
    client.call("agent.publish", {
      agent_id,
      channel: "execution",
      writer_handle: writer.handle,
      sequence: ++sequence,
      lease_ms: 300_000,
      snapshot: { activity },
    });
  await publish("idle");
  return publish;
}

async function bytesOver(terminal, durationMs) {
  const before = terminal.bytes;
  await sleep(durationMs);
  return terminal.bytes - before;
}

export async function dashboard(installation) {
  const peer = ccmanager();
  makeRepository(installation);
  const { client, dashboard: open } = await startRadar(installation);
  const firstAt = Date.now();
  const [publishers, firstFrames] = [[], []];
  for (const size of [FLEET_SIZE, ROWS]) {
    while (publishers.length < size) publishers.push(await addRow(client, `row-${1000 + publishers.length}`));
    await open.showsCount("idle", size);
    firstFrames.push(await firstFrameBeside(installation, peer, size));
  }

  open.type("d");
  await open.showsText("Overview");
  const moves = [];
  for (let key = 2; key <= KEYS; key++) {
    moves.push(await open.timeTo(` ${key} of ${ROWS} `, "j"));
    await sleep(15);
  }
  const sorts = [];
  for (let key = 0; key < 30; key++) {
    sorts.push(await open.timeTo(["by state", "by name", "current ─"][key % 3], "s"));
    await sleep(15);
  }
  note("Key to frame; medians", { move: percentile(moves, 50), "re-sort": percentile(sorts, 50) }, "ms");

  // Until a row is a minute old, its age counts seconds.
  open.type("dg");
  await sleep(firstAt + 65_000 - Date.now());
  const quiet = await bytesOver(open, QUIET_MS);
  await publishers[0]("working");
  await open.showsCount("working", 1);
  const animating = await bytesOver(open, QUIET_MS);

  return [
    ...firstFrames,
    { measure: "Key to frame, 1,000 rows, a move, p95", ...ranked(moves, 95), unit: "ms", budget: atMost(16) },
    {
      measure: "Key to frame, 1,000 rows, a re-sort, p95",
      ...ranked(sorts, 95),
      unit: "ms",
      budget: atMost(16),
    },
    { measure: "Written in 5 s, a quiet fleet", value: quiet, unit: "B", budget: atMost(0) },
    {
      measure: "Written for each step of one moving mark",
      value: animating / (QUIET_MS / STEP_MS),
      unit: "B",
      budget: atMost(100),
    },
  ];
}
