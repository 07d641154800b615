// Keeps 10 of 50 agents working, out of step with each other, and measures for 30 s: once with hooks and a status
// file, once with neither.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuBesidePlainTmux, memory } from "../measure/footprint.js";
import { timesBaseline } from "../report.js";
import { launchFleet, radarProcesses } from "../rig/fleet.js";
import { startPlainTmux } from "../rig/plain-tmux.js";
import { setResting, setWorking, WITNESSES } from "../rig/scripted.js";

const BUSY = 10;
const SETTLE_MS = 3000;
const GROUPS = [
  { label: "hooks and status", witnesses: WITNESSES.all, factor: 1.25 },
  { label: "screen alone", witnesses: WITNESSES.screen, factor: 1.5 },
];

export async function busy(installation) {
  const { dashboard, agents } = await launchFleet(
    installation,
    GROUPS.flatMap(({ witnesses }) => Array(BUSY).fill(witnesses)),
  );
  const plain = await startPlainTmux(installation);
  const radar = radarProcesses(installation, dashboard);
  await setWorking(installation, plain.agents.slice(0, BUSY));

  const rows = [];
  for (const { label, factor } of GROUPS) {
    const group = agents.splice(0, BUSY);
    await setWorking(installation, group);
    await dashboard.showsCount("working", BUSY);
    await sleep(SETTLE_MS);
    const options = { radar, plain: plain.processes, durationMs: 30_000, budget: timesBaseline(factor) };
    rows.push(await cpuBesidePlainTmux(`CPU, 10 of 50 agents busy, ${label}`, options));
    await setResting(installation, group);
    await dashboard.showsCount("working", 0);
  }
  return [...rows, memory("Memory, 50 agents, after that work", radar)];
}
