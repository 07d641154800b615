// Moves the peek and hops through 50 agents, echoes 100 keys beside plain tmux, opens and searches a full history
// seven times, and peeks at a flood for 5 s.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, ranked } from "../measure/percentile.js";
import { cpuPercent, total } from "../measure/usage.js";
import { atMost, note, overBaseline } from "../report.js";
import { FLEET_SIZE, launchFleet, radarProcesses } from "../rig/fleet.js";
import { order } from "../rig/scripted.js";
import { SIZE, Terminal } from "../rig/terminal.js";

const HISTORY = 50_000;
const ECHOES = 100;
const CPU_MS = 5000;
const [LEADER, BACK] = ["\x02", "\x11"];

const PROGRAMS = {
  echoing: "echo listening; exec cat",
  flooding: "exec seq 100000000000",
  wordy: `seq -f 'ok %g - the quick brown fox jumps over the lazy dog (3s)' ${HISTORY}; exec cat`,
};

async function sample(count, take) {
  const samples = [];
  for (let index = 0; index < count; index++) {
    samples.push(await take(index));
    await sleep(30);
  }
  return samples;
}

export async function attach(installation) {
  const { client, dashboard, agents } = await launchFleet(installation);
  for (const [name, body] of Object.entries(PROGRAMS))
    writeFileSync(join(installation.bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const select = async (kind) => {
    await client.call("radar.agent.launch", { kind, cwd: installation.project, env: installation.env });
    await dashboard.showsTotal(agents.push(kind));
    dashboard.type("G");
    await dashboard.shows(kind, (lines) => lines.some((line) => line.includes("▌") && line.includes(kind)));
  };
  const shows = (index) => `the screen of ${index % FLEET_SIZE}.`;
  for (const [index, agent] of agents.entries()) await order(installation, agent, { screen: [shows(index)] });

  await dashboard.timeTo(shows(0), "d");
  const follows = await sample(FLEET_SIZE - 1, (index) => dashboard.timeTo(shows(index + 1), "j"));
  await dashboard.timeTo("Ctrl-q back", "o");
  const hops = await sample(2 * FLEET_SIZE, (index) => dashboard.timeTo(shows(index), `${LEADER}l`));
  await dashboard.timeTo("Fleet · current", BACK);

  await select("echoing");
  await dashboard.timeTo("Ctrl-q back", "o");
  installation.tmux("plain", "new-session", "-d", ...SIZE, "echoing", ";", "set", "-g", "status", "off");
  const plain = new Terminal(installation, "plain", ["tmux", "-u", "-L", "plain", "attach"]);
  await plain.showsText("listening");
  const echoes = await sample(ECHOES, async (index) => {
    const typed = "x".repeat(index + 1);
    return [await dashboard.timeTo(typed, "x"), await plain.timeTo(typed, "x")];
  });
  const [ours, theirs] = [0, 1].map((side) =>
    percentile(
      echoes.map((pair) => pair[side]),
      50,
    ),
  );
  await dashboard.timeTo("Fleet · current", BACK);

  await select("wordy");
  await dashboard.showsText(`ok ${HISTORY} -`);
  await sleep(1500);
  const searches = await sample(7, async () => {
    const elapsed = await dashboard.timeTo("/ok 9000 - 1 of 1", "l/ok 9000 -\r");
    await dashboard.timeTo("Fleet · current", "q");
    return elapsed;
  });

  await select("flooding");
  await sleep(2000);
  // tmux takes a core for such a pane whether or not anyone looks.
  const { tmux: _, ...radar } = radarProcesses(installation, dashboard);
  const cpu = await cpuPercent(radar, CPU_MS);
  note("Peek on a flood", cpu, "%");

  return [
    { measure: "The peek follows the selection, p95", ...ranked(follows, 95), unit: "ms", budget: atMost(50) },
    { measure: "A hop, until the next screen shows, p95", ...ranked(hops, 95), unit: "ms", budget: atMost(16) },
    {
      measure: "Echo while attached, median",
      value: ours,
      unit: "ms",
      baseline: { name: "plain tmux", value: theirs },
      budget: overBaseline(1),
    },
    {
      measure: "Scrollback opens and searches 50,000 lines, median",
      ...ranked(searches, 50),
      unit: "ms",
      budget: atMost(200),
    },
    {
      measure: "CPU without tmux, the peek on a pane that never pauses",
      value: total(cpu),
      unit: "%",
      budget: atMost(5),
    },
  ];
}
