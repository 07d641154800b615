// Grows the fleet and plain tmux to 10, 50, 200 and 1,000, with ten agents busy for 10 s at each. Those that only wait
// are a screen and a `cat`. At 50 it adds a pane that prints without pause.
import { setTimeout as sleep } from "node:timers/promises";
import { cpuBesidePlainTmux, memory } from "../measure/footprint.js";
import { cpuOfTools } from "../measure/usage.js";
import { atMost, timesBaseline } from "../report.js";
import { launchFleet, radarProcesses } from "../rig/fleet.js";
import { startPlainTmux } from "../rig/plain-tmux.js";
import { STILL, setResting, setWorking, standIn } from "../rig/scripted.js";

const SIZES = [10, 50, 200, 1000];
const BUSY = 10;
const BATCH = 10;
const FLOOD_AT = 50;
const MEASURE_MS = 10_000;
/** Longer than Radar keeps checking on an agent that has just started or changed. */
const SETTLE_MS = 12_000;

const FLOOD = "#!/bin/sh\nexec seq 100000000000\n";

export async function sizes(installation) {
  const [still, flood] = [standIn(installation, "still", STILL), standIn(installation, "flood", FLOOD)];
  const { client, dashboard, agents } = await launchFleet(installation, [], BUSY);
  const plain = await startPlainTmux(installation, BUSY);
  const radar = radarProcesses(installation, dashboard);
  const { tmux: _, ...own } = radar;
  const add = async (program, count = 1) => {
    const open = ["new-window", "-dP", "-F", "#{window_id}", "--", "env", program, ";"];
    const window = installation.tmux("plain", ...Array(count).fill(open).flat());
    const launch = () =>
      client.call("radar.agent.launch", { kind: program, cwd: installation.project, env: installation.env });
    const [{ agent }] = await Promise.all(Array.from({ length: count }, launch));
    return { window, agent };
  };
  const options = { radar, plain: plain.processes, durationMs: MEASURE_MS, budget: timesBaseline(1.25) };

  const rows = [];
  let [count, smallest] = [BUSY, null];
  for (const size of SIZES) {
    const label = `${size.toLocaleString("en")} agents`;
    for (; count < size; count += BATCH) await add(still, BATCH);
    await dashboard.showsCount("idle", size);
    await sleep(SETTLE_MS);
    await Promise.all([setWorking(installation, agents), setWorking(installation, plain.agents)]);
    await sleep(3000);
    const [busy, [{ value, spread }]] = await Promise.all([
      cpuBesidePlainTmux(`CPU, 10 busy of ${label}`, options),
      cpuOfTools([own], MEASURE_MS),
    ]);
    smallest ??= { name: "of 10", value };
    rows.push(busy);
    if (size > FLOOD_AT)
      rows.push({
        measure: `The same without tmux`,
        value,
        spread,
        unit: "%",
        baseline: smallest,
        budget: timesBaseline(2),
      });
    rows.push(memory(`Memory, ${label}`, radar, size <= 50 ? atMost(100) : null));
    await Promise.all([setResting(installation, agents), setResting(installation, plain.agents)]);
    for (const { id } of agents)
      await client
        .call("radar.agent.wait", { agent: id })
        .then(() => client.call("radar.agent.dismiss", { agent: id }));
    if (size !== FLOOD_AT) continue;

    const { agent, window } = await add(flood);
    await sleep(3000);
    rows.push(await cpuBesidePlainTmux(`CPU, one pane at full speed beside ${label}`, options));
    installation.tmux("plain", "kill-window", "-t", window);
    for (const method of ["radar.agent.stop", "radar.agent.forget"]) await client.call(method, { agent: agent.id });
  }
  return rows;
}
