// Alternates 2 s without and with 100 waits, each on its own connection, nine times, and compares the medians.
import { setTimeout as sleep } from "node:timers/promises";
import { ranked } from "../measure/percentile.js";
import { cpuPercent } from "../measure/usage.js";
import { overBaseline } from "../report.js";
import { dial } from "../rig/client.js";
import { launchFleet } from "../rig/fleet.js";
import { setWorking } from "../rig/scripted.js";

const WAITS = 100;
const BUSY = 10;
const ROUNDS = 9;
const SETTLE_MS = 500;
/** Whole sweeps of the server, so that every window holds the same work. */
const WINDOW_MS = 2000;

/** Each on its own connection, as separate commands would be. Returns the way to end them. */
async function openWaits(socket, agents) {
  const clients = await Promise.all(Array.from({ length: WAITS }, () => dial(socket)));
  let ended = 0;
  const count = () => ended++;
  for (const [index, client] of clients.entries())
    client.call("radar.agent.wait", { agent: agents[index % agents.length].id }).then(count, count);
  return () => {
    if (ended > 0) throw new Error(`${ended} waits ended while their agents were working.`);
    for (const client of clients) client.close();
  };
}

export async function waits(installation) {
  const { dashboard, agents } = await launchFleet(installation);
  // Busy agents, because a wait is judged again at every look at its agent.
  const working = agents.slice(0, BUSY);
  await setWorking(installation, working);
  await dashboard.showsCount("working", BUSY);

  const { pid, socket } = installation.daemon();
  const daemonCpu = async () => {
    await sleep(SETTLE_MS);
    return (await cpuPercent({ daemon: pid }, WINDOW_MS)).daemon;
  };
  const [without, within] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    without.push(await daemonCpu());
    const endWaits = await openWaits(socket, working);
    within.push(await daemonCpu());
    endWaits();
  }
  const baseline = { name: "no waits", ...ranked(without, 50) };
  return [
    {
      measure: "Daemon's CPU, 100 waits on 10 busy agents",
      ...ranked(within, 50),
      unit: "%",
      baseline,
      budget: overBaseline(0.1),
    },
  ];
}
