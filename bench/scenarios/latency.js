// For each witness, five of 50 agents take turns side by side, with random pauses. The 60 samples are 20 starts of a
// turn, 20 permission dialogs and 20 ends. The screen is read in every case, as it is in real use.
import { setTimeout as sleep } from "node:timers/promises";
import { dialogWhileDrawing, stateLatency } from "../measure/state-latency.js";
import { launchFleet } from "../rig/fleet.js";
import { WITNESSES } from "../rig/scripted.js";

const GROUP_SIZE = 5;
/** Each scripted agent compacts its heap some 8 s after it starts, and fifty of them would take both cores. */
const SETTLE_MS = 12_000;
const GROUPS = [
  { label: "by hook", witnesses: WITNESSES.hooks, budgetMs: 50 },
  { label: "by own status", witnesses: WITNESSES.status, budgetMs: 50 },
  { label: "by screen alone", witnesses: WITNESSES.screen, budgetMs: 300 },
];

export async function latency(installation) {
  const fleet = await launchFleet(
    installation,
    GROUPS.flatMap(({ witnesses }) => Array(GROUP_SIZE).fill(witnesses)),
  );
  await sleep(SETTLE_MS);
  const rows = [];
  for (const { label, witnesses, budgetMs } of GROUPS) {
    const agents = fleet.agents.splice(0, GROUP_SIZE);
    const options = { ...fleet, installation, agents, budgetMs };
    rows.push(await stateLatency(`Change to dashboard, ${label}`, options));
    if (witnesses === WITNESSES.screen)
      rows.push(await dialogWhileDrawing("The same for a dialog while the agent draws on", options));
  }
  return rows;
}
