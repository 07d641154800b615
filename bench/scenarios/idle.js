// Launches 50 agents in Radar and in each peer, leaves them for a minute, and measures for 12 s. Then again with ten
// of each at work.
import { setTimeout as sleep } from "node:timers/promises";
import { memory } from "../measure/footprint.js";
import { cpuOfTools, pssMegabytes, total } from "../measure/usage.js";
import { atMost, note, timesBaseline } from "../report.js";
import { FLEET_SIZE, launchFleet, radarProcesses } from "../rig/fleet.js";
import { makeRepository, startCcmanager, startZellij } from "../rig/peers.js";
import { killTrees } from "../rig/processes.js";
import { setWorking, untilListening } from "../rig/scripted.js";

/** For its first minute the dashboard counts ages in seconds, and V8 compacts what start-up left on the heaps. */
const SETTLE_MS = 60_000;
const MEASURE_MS = 12_000;
const BUSY = 10;

/** Radar beside its peers: idle, and then with ten agents of each at work. */
export async function idle(installation) {
  makeRepository(installation);
  const { dashboard, agents } = await launchFleet(installation);
  const settled = sleep(SETTLE_MS);
  const radar = radarProcesses(installation, dashboard);
  const peers = [{ name: "ccmanager", ...(await startCcmanager(installation, FLEET_SIZE)) }];
  const zellij = await startZellij(installation, FLEET_SIZE);
  const endZellij = () => killTrees(zellij?.roots ?? []);
  process.on("exit", endZellij);
  if (zellij) peers.push({ name: "zellij", ...zellij });
  else console.error("  zellij is left out: it is installed with micromamba, which could not be run.");
  try {
    for (const peer of peers) {
      if (peer.agents.length !== FLEET_SIZE) throw new Error(`${peer.name} runs ${peer.agents.length} agents.`);
      for (const agent of peer.agents) await untilListening(installation, agent);
    }
    await Promise.all([settled, sleep(10_000)]);

    const beside = async (measure, budgets) => {
      const [{ parts, ...ours }, ...theirs] = await cpuOfTools(
        [radar, ...peers.map(({ processes }) => processes)],
        MEASURE_MS,
      );
      note(measure, parts, "%");
      const row = { measure, ...ours, unit: "%" };
      return [
        row,
        ...peers.map(({ name }, index) => ({
          ...row,
          baseline: { name, value: theirs[index].value },
          budget: budgets[name],
        })),
      ];
    };
    const [alone, ...quiet] = await beside("CPU, 50 idle agents", { ccmanager: timesBaseline(1 / 50) });
    const held = memory("Memory, 50 idle agents", radar);
    const heldBeside = peers.map(({ name, processes }) => ({
      ...held,
      budget: null,
      baseline: { name, value: total(pssMegabytes(processes)) },
    }));

    for (const fleet of [agents, ...peers.map((peer) => peer.agents)])
      await setWorking(installation, fleet.slice(0, BUSY));
    await sleep(3000);
    const [, ...busy] = await beside("CPU, 10 of 50 agents busy", {});
    return [{ ...alone, budget: atMost(0.5) }, ...quiet, ...busy, held, ...heldBeside];
  } finally {
    process.off("exit", endZellij);
    endZellij();
  }
}
