import { setTimeout as sleep } from "node:timers/promises";
import { cpuBesidePlainTmux, memory } from "../measure/footprint.js";
import { atMost } from "../report.js";
import { launchFleet, radarProcesses } from "../rig/fleet.js";
import { startPlainTmux } from "../rig/plain-tmux.js";

/** V8 collects the garbage of start-up some seconds after it. */
const SETTLE_MS = 10_000;

export async function idle(installation) {
  const { dashboard } = await launchFleet(installation);
  const plain = await startPlainTmux(installation);
  const radar = radarProcesses(installation, dashboard);
  await sleep(SETTLE_MS);
  const options = { radar, plain: plain.processes, durationMs: 20_000, budget: atMost(0.5) };
  return [await cpuBesidePlainTmux("CPU, 50 idle agents", options), memory("Memory, 50 idle agents", radar)];
}
