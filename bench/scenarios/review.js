// Among 50 agents, opens a highlighted diff of 300 files and 30,000 lines nine times, and moves in it by line, page
// and file, 100 keys each.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { memory } from "../measure/footprint.js";
import { keyToFrame } from "../measure/key-to-frame.js";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost, timesBaseline } from "../report.js";
import { Dashboard } from "../rig/dashboard.js";
import { launchFleet, radarProcesses } from "../rig/fleet.js";

const FILES = 300;
/** Half of a file's 100 changed lines are removed, and half added. */
const FUNCTIONS = 50;
const RUNS = 9;

const LANGUAGES = {
  ts: (id, word) =>
    `export function f${id}(items: Item[]): number {\n  return ${word}(items, "${id}", 12); // why\n}\n`,
  py: (id, word) => `def f${id}(items: list[Item]) -> int:\n    return ${word}(items, "${id}", 12)  # why\n\n`,
  go: (id, word) => `func f${id}(items []Item) int {\n\treturn ${word}(items, "${id}", 12) // why\n}\n`,
};

function writeFiles(root, word) {
  for (let file = 0; file < FILES; file++) {
    const [ending, code] = Object.entries(LANGUAGES)[file % 3];
    const path = join(root, `src/part-${String(file).padStart(3, "0")}.${ending}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, Array.from({ length: FUNCTIONS }, (_, index) => code(`${file}_${index}`, word)).join(""));
  }
}

/** Each in a new dashboard, which has yet to load the page's code. */
async function openings(installation, label) {
  const [frames, pages] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    const dashboard = new Dashboard(installation, { name: `${label}-${run}`, peek: true });
    frames.push((await dashboard.showsText("Fleet · current")) - dashboard.startedAt);
    if (label === "changed") pages.push(await dashboard.timeTo("+  return product(", "V"));
    installation.tmux("terminal", "kill-session", "-t", `${label}-${run}`);
    // Its mirror has to be gone before the next one attaches.
    await sleep(200);
  }
  return { frames, pages };
}

export async function review(installation) {
  const { project } = installation;
  const git = (...args) =>
    installation.run("git", ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args]);
  writeFiles(project, "sum");
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "-m", "First");
  const { client, dashboard } = await launchFleet(installation);
  const clean = await openings(installation, "clean");
  writeFiles(project, "product");
  const { files } = (await client.call("radar.review.get", { name: "agent-1" })).review;
  const lines = files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  if (files.length !== FILES || lines !== 30_000)
    throw new Error(`The diff has ${files.length} files, ${lines} lines.`);
  const changed = await openings(installation, "changed");

  const radar = radarProcesses(installation, dashboard);
  const before = memory("Memory before the review", radar);
  await dashboard.timeTo("+  return product(", "Vz");
  if (!dashboard.isColoured("return product(")) await sleep(1000);
  if (!dashboard.isColoured("return product(")) throw new Error("The diff is not highlighted.");
  const timed = (key, mark) =>
    keyToFrame(
      installation,
      dashboard,
      () => key,
      (shown) => shown.map((line) => mark.exec(line)?.[1]).find(Boolean),
    );
  const byLine = await timed("j", /▌(.*)│/);
  const byPage = await timed("NPage", /▌(.*)│/);
  // The next file's own code, and not only its title.
  const byFile = await timed("Space", /return product\(items, "(\d+)_0"/);
  const search = await dashboard.timeTo("2 lines in 1 file", '/"299_49"\r');

  const key = (measure, value) => ({ measure, value, unit: "ms", budget: atMost(16) });
  return [
    {
      measure: "First frame beside a diff of 300 files and 30,000 lines, median",
      ...ranked(changed.frames, 50),
      unit: "ms",
      baseline: { name: "no changes", value: percentile(clean.frames, 50) },
      budget: timesBaseline(1.2),
    },
    { measure: "Opening its review, median", ...ranked(changed.pages, 50), unit: "ms" },
    key("Key to frame in it, highlighted, by line, p95", byLine),
    key("The same by page, p95", byPage),
    key("The same by file, p95", byFile),
    { measure: "Searching all of it", value: search, unit: "ms" },
    { ...memory("Memory, 50 agents, after that review", radar), baseline: { name: "before", value: before.value } },
  ];
}
