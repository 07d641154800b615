// Keeps 20 agents changing worktrees of a 20,000-file repository, and moves in the tree and in a 3,000-line diff.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { keyToFrame } from "../measure/key-to-frame.js";
import { cpuPercent } from "../measure/usage.js";
import { atMost, note } from "../report.js";
import { startRadar } from "../rig/fleet.js";
import { makeLargeRepository } from "../rig/large-repository.js";
import { order } from "../rig/scripted.js";

const WORKTREES = 20;
const DIFF_LINES = 3000;
/** Longer than git ever rests between two looks at a small fleet. */
const IDLE_MS = 5000;

export async function worktrees(installation) {
  const trace = join(installation.home, "git.trace");
  installation.env.GIT_TRACE = trace;
  makeLargeRepository(installation);
  const { client, dashboard } = await startRadar(installation);
  const agents = Array.from({ length: WORKTREES }, (_, index) => `agent-${index + 1}`);
  const began = performance.now();
  const { project: cwd, env } = installation;
  await Promise.all(
    agents.map((name) => client.call("radar.agent.launch", { kind: "claude", name, cwd, env, worktree: {} })),
  );
  const launchMs = (performance.now() - began) / WORKTREES;
  const ready = await Promise.all(
    agents.map(async (agent) => (await client.call("radar.agent.ready", { agent })).agent),
  );
  // Each collides with three others, and each has a long diff of its own.
  const edit = (index) =>
    appendFileSync(join(ready[index].cwd, `src/${index % 5}/file-${index % 5}.js`), `// ${index} ${Date.now()}\n`);
  for (const index of ready.keys()) edit(index);
  for (const { cwd: worktree, name } of ready)
    writeFileSync(
      join(worktree, `long-${name}.js`),
      Array.from({ length: DIFF_LINES }, (_, line) => `const line${line} = ${line};\n`).join(""),
    );
  const listedAt = performance.now();
  const listed = (await client.call("radar.worktree.list")).worktrees;
  note(
    "With 20,000 files",
    { "a launch": launchMs, "a look at one worktree": (performance.now() - listedAt) / WORKTREES },
    "ms",
  );
  if (!listed.every(({ collisions }) => collisions.length === 3)) throw new Error("A collision was missed.");

  const gitRuns = () => readFileSync(trace, "utf8").split("\n").length;
  const gitRests = async () => {
    for (let last = -1; last !== gitRuns(); await sleep(500)) last = gitRuns();
  };
  await gitRests();
  const runsBefore = gitRuns();
  const { daemon: idleCpu } = await cpuPercent({ daemon: installation.daemon().pid }, IDLE_MS);
  const idleRuns = gitRuns() - runsBefore;

  const selection = (lines) => lines.map((line) => /▌.* (agent-\d+)/.exec(line)?.[1]).find(Boolean);
  const upAndDown = () =>
    keyToFrame(installation, dashboard, (index) => (Math.floor(index / 10) % 2 === 0 ? "j" : "k"), selection);
  const baseline = { name: "all idle", value: await upAndDown() };

  // Turns end faster than git can look, so it never rests while the keys are timed.
  let turns = 0;
  const churn = setInterval(() => {
    const index = turns++ % WORKTREES;
    edit(index);
    order(installation, ready[index], { prompt: "go" }).catch(() => {});
  }, 200);
  const inTree = await upAndDown();
  installation.tmux("terminal", "send-keys", "-t", "dashboard", "V");
  await dashboard.shows("the long diff", (lines) => lines.some((line) => line.includes("+const line0 ")));
  const cursor = (lines) => lines.map((line) => /││▌(.*)│/.exec(line)?.[1]).find(Boolean);
  const inDiff = await keyToFrame(installation, dashboard, () => "j", cursor);
  clearInterval(churn);
  if (gitRuns() === runsBefore + idleRuns) throw new Error("Git did not run while the keys were timed.");

  await gitRests();
  const inIdleDiff = { name: "all idle", value: await keyToFrame(installation, dashboard, () => "j", cursor) };
  // Quicker at this than the installation's own way.
  spawnSync("rm", ["-rf", join(installation.home, ".local/share")]);

  return [
    { measure: "Runs of git, 20 idle agents in worktrees", value: idleRuns, unit: "runs", budget: atMost(0) },
    { measure: "The daemon's CPU, 20 idle agents in worktrees", value: idleCpu, unit: "%", budget: atMost(0.5) },
    {
      measure: "Key to frame, 20 busy worktrees of 20,000 files, p95",
      value: inTree,
      baseline,
      unit: "ms",
      budget: atMost(16),
    },
    {
      measure: "The same in a diff of 3,000 lines, p95",
      value: inDiff,
      baseline: inIdleDiff,
      unit: "ms",
      budget: atMost(16),
    },
  ];
}
