// Compares the idle cost of 1,000 queued items with that of none, and times landings in a repository of 20,000 files,
// less their checks.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { keyToFrame } from "../measure/key-to-frame.js";
import { ranked } from "../measure/percentile.js";
import { cpuOfTools, pssMegabytes, sum, total } from "../measure/usage.js";
import { atMost, note, overBaseline } from "../report.js";
import { startRadar } from "../rig/fleet.js";
import { makeLargeRepository } from "../rig/large-repository.js";

const [ITEMS, LANDINGS] = [1000, 5];
/** V8 first compacts what start-up or an import left on the heaps. */
const [SETTLE_MS, MEASURE_MS] = [20_000, 12_000];
const PROJECT = '[[check]]\nrun = "true"\n\n[backlog]\nagent = "claude"\nparallel = 1\n';

/** From the request to `landed`, less the checks. Each but the first needs a real merge. */
async function timeLandings({ project: cwd, env }, client) {
  const names = Array.from({ length: LANDINGS }, (_, index) => `change-${index + 1}`);
  for (const name of names) {
    const launch = { kind: "sleep", args: ["3600"], name, cwd, env, worktree: {} };
    const { agent } = await client.call("radar.agent.launch", launch);
    writeFileSync(join(agent.cwd, `src/0/${name}.js`), "export {};\n");
  }
  const times = [];
  for (const name of names) {
    const began = performance.now();
    const { landings } = await client.call("radar.land", { names: [name], env });
    await client.call("radar.landing.wait", { ids: [landings[0].id] });
    const elapsed = performance.now() - began;
    const { landing, results } = await client.call("radar.landing.get", { name: landings[0].id });
    if (landing.state !== "landed") throw new Error(`${name} is ${landing.state}: ${landing.reason}`);
    times.push(elapsed - sum(results.map(({ duration_ms }) => duration_ms)));
  }
  for (const agent of names) await client.call("radar.agent.stop", { agent });
  return times;
}

export async function backlog(installation) {
  const { project: cwd, env } = installation;
  makeLargeRepository(installation);
  installation.run("git", ["reset", "--quiet", "--hard"]);
  writeFileSync(join(cwd, ".radar.toml"), PROJECT);
  installation.run("git", ["add", ".radar.toml"]);
  installation.run("git", ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", "commit", "-qm", "Add checks"]);
  const { client, dashboard } = await startRadar(installation);
  await client.call("radar.worktree.trust", { cwd });
  const [first, ...later] = await timeLandings(installation, client);

  // The backlog is started, and every item waits for one that is never to land.
  await client.call("radar.backlog.add", { cwd, name: "first", text: "Go first" });
  await client.call("radar.backlog.reject", { name: "first" });
  await client.call("radar.backlog.start", { cwd, env });
  const processes = { daemon: installation.daemon().pid, dashboard: dashboard.pid };
  const atRest = async () => {
    await sleep(SETTLE_MS);
    const [{ parts: _parts, ...cpu }] = await cpuOfTools([processes], MEASURE_MS);
    return { cpu, memory: total(pssMegabytes(processes)) };
  };
  const empty = await atRest();
  const items = Array.from({ length: ITEMS }, (_, index) => ({
    name: `item-${index + 1}`,
    text: `Cover module ${index + 1} with tests, and fix what they find`,
    after: ["first"],
  }));
  const began = performance.now();
  await client.call("radar.backlog.import", { cwd, items });
  note("A backlog", { "importing 1,000 items": performance.now() - began }, "ms");
  const full = await atRest();
  const [{ counts }] = (await client.call("radar.backlog.list", {})).backlogs;
  if (counts.queued !== ITEMS) throw new Error(`${counts.queued} items are queued.`);

  dashboard.type("Q");
  await dashboard.showsText("item-1 ");
  const chosen = (lines) => lines.map((line) => /▌ . (item-\d+)/.exec(line)?.[1]).find(Boolean);
  const keys = await keyToFrame(installation, dashboard, () => "j", chosen);
  // Quicker at this than the installation's own way.
  spawnSync("rm", ["-rf", join(installation.home, ".local/share")]);

  const none = (value) => ({ name: "none queued", value });
  return [
    {
      measure: "Idle CPU, 1,000 queued items",
      ...full.cpu,
      baseline: none(empty.cpu.value),
      unit: "%",
      budget: overBaseline(0.05),
    },
    {
      measure: "Memory, 1,000 queued items",
      value: full.memory,
      baseline: none(empty.memory),
      unit: "MB",
      budget: overBaseline(3),
    },
    { measure: "Key to frame on a board of 1,000 items, p95", value: keys, unit: "ms", budget: atMost(16) },
    { measure: "The first landing in 20,000 files, less its checks", value: first, unit: "ms", budget: atMost(1000) },
    { measure: "Each later landing, median", ...ranked(later, 50), unit: "ms", budget: atMost(1000) },
  ];
}
