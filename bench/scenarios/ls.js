// Alternates `radar ls` and `node -e 0`, 40 times each.
import { percentile, ranked } from "../measure/percentile.js";
import { timesBaseline } from "../report.js";
import { launchFleet } from "../rig/fleet.js";

const RUNS = 40;

function elapsedMs(run) {
  const startedAt = performance.now();
  run();
  return performance.now() - startedAt;
}

export async function ls(installation) {
  const { agents } = await launchFleet(installation);
  if (!installation.radar("ls").includes(agents.at(-1).name)) throw new Error("radar ls left an agent out.");
  const [listing, bare] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    listing.push(elapsedMs(() => installation.radar("ls")));
    bare.push(elapsedMs(() => installation.run(installation.node, ["-e", "0"])));
  }
  const baseline = { name: "`node -e 0`", value: percentile(bare, 50) };
  return [
    {
      measure: "`radar ls`, 50 agents, median",
      ...ranked(listing, 50),
      unit: "ms",
      baseline,
      budget: timesBaseline(1.8),
    },
  ];
}
