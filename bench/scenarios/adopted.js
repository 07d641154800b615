// Fills a default tmux server with 200 shells and types an agent into 50 before Radar starts. After 30 s it measures
// the daemon, its short-lived tmux clients and that server for 27 s. Then it takes latencies as above, and starts
// eight more agents, in old panes and in new windows.
import { setTimeout as sleep } from "node:timers/promises";
import { stateLatency } from "../measure/state-latency.js";
import { cpuPercent, total } from "../measure/usage.js";
import { atMost, note } from "../report.js";
import { startRadar } from "../rig/fleet.js";
import { openAgentWindow, startPersonalTmux, typeAgent } from "../rig/personal-tmux.js";
import { readProc } from "../rig/processes.js";
import { WITNESSES } from "../rig/scripted.js";

/** V8 compacts what start-up left on the daemon's heap, once, some time after it. */
const SETTLE_MS = 30_000;
const ARRIVALS = 4;
/** In the first two sessions, whose rows the dashboard has room for. */
const GROUPS = [
  { label: "by status file", witnesses: WITNESSES.status },
  { label: "by screen alone", witnesses: WITNESSES.screen },
];

async function idleCpu(installation) {
  const daemon = installation.daemon().pid;
  await sleep(SETTLE_MS);
  const measure = "Adopted server, 200 idle panes, 50 agents: CPU";
  // One of them is the shell that runs the listings, and reaps their clients.
  const children = readProc(`${daemon}/task/${daemon}/children`).split(" ").filter(Boolean);
  const {
    daemon: own,
    server,
    ...beneath
  } = await cpuPercent({ daemon, server: installation.serverPid("default"), ...children }, 27_000);
  const parts = { daemon: own, "its children and theirs": total(beneath), server };
  note(measure, parts, "%");
  return { measure, value: total(parts), unit: "%", budget: atMost(1) };
}

/** Agents arrive in both ways: typed into a shell that Radar watches, and in a window that it has yet to list. */
async function arrivals(installation, dashboard, { occupied, vacant }) {
  let agents = occupied.length;
  const samples = { typed: [], "new window": [] };
  const arrive = async (start) => {
    const startedAt = performance.now();
    start();
    return (await dashboard.showsTotal(++agents)) - startedAt;
  };
  for (const pane of vacant.slice(0, ARRIVALS)) {
    samples.typed.push(await arrive(() => typeAgent(installation, pane, WITNESSES.status)));
    samples["new window"].push(await arrive(() => openAgentWindow(installation, WITNESSES.status)));
  }
  const slowest = Object.fromEntries(Object.entries(samples).map(([way, all]) => [way, Math.max(...all)]));
  const measure = "Adopted server: a new agent shown, slowest";
  note(measure, slowest, "ms");
  return { measure, value: Math.max(...Object.values(slowest)), unit: "ms", budget: atMost(3000) };
}

export async function adopted(installation) {
  const panes = startPersonalTmux(installation, (session) => GROUPS[session]?.witnesses ?? WITNESSES.status);
  const { client, dashboard } = await startRadar(installation);
  await dashboard.showsCount("idle", panes.occupied.length);
  const rows = [await idleCpu(installation)];

  const { agents: found } = await client.call("radar.snapshot");
  for (const [session, { label }] of GROUPS.entries()) {
    const agents = found.filter(({ workspace }) => workspace === `project-${session}`);
    const options = { installation, client, dashboard, agents, budgetMs: 300 };
    rows.push(await stateLatency(`Adopted server: change to dashboard, ${label}`, options));
  }
  return [...rows, await arrivals(installation, dashboard, panes)];
}
