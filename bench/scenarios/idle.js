import { setTimeout as sleep } from "node:timers/promises";
import { cpuBesidePlainTmux, memory } from "../measure/footprint.js";
import { atMost } from "../report.js";
import { launchFleet, radarProcesses } from "../rig/fleet.js";
import { startPlainTmux } from "../rig/plain-tmux.js";

/** For its first minute the dashboard counts ages in seconds, and V8 compacts what start-up left on the heaps. */
const SETTLE_MS = 60_000;

export async function idle(installation) {
  const { dashboard } = await launchFleet(installation);
  const plain = await startPlainTmux(installation);
  const radar = radarProcesses(installation, dashboard);
  await sleep(SETTLE_MS);
  const options = { radar, plain: plain.processes, durationMs: 12_000, budget: atMost(0.5) };
  return [await cpuBesidePlainTmux("CPU, 50 idle agents", options), memory("Memory, 50 idle agents", radar)];
}
