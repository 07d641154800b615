import { type FlagSpec, headlessOn, lastingFlags, unlikeFlag } from "../arguments.ts";
import { field } from "../json.ts";
import type { Feed, Kind, ObservedAgent } from "../kind.ts";
import { SearchingFeed } from "../searching-feed.ts";
import { itemSignals } from "./history.ts";
import { cnInput } from "./input.ts";
import { cnScreen } from "./screen.ts";
import { cnTranscripts } from "./transcript.ts";
import { cnUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches: "--readonly --auto --verbose --beta-status-tool --beta-subagent-tool --resume -p --print --silent",
  values: "--config --org --rule --mcp --model --prompt --allow --ask --exclude --agent --format --fork",
  once: "--resume --fork --prompt",
};

const openFeed = (agent: ObservedAgent): Feed =>
  new SearchingFeed(agent, {
    find: (id) => cnTranscripts.find(id, agent.env),
    since: (time) =>
      cnTranscripts
        .list(agent.env)
        .flatMap((listed) => (listed.updatedAt >= time && listed.open()) || [])
        .filter(({ cwd }) => cwd === agent.cwd),
    signalsOf: (record) => itemSignals(field(record, "item")),
    tickMs: 0,
  });

// No `resume`: its --resume opens the latest session of any directory. No `modelFlags`: its --model adds one from its hub.
export const cn: Kind = {
  name: "cn",
  programs: ["cn"],
  npmPackage: "@continuedev/cli",
  isHeadless: headlessOn(FLAGS, "-p --print -v", "serve login logout remote checks review"),
  oldest: "1.5.47",
  tested: "1.5.47",
  screen: cnScreen,
  homeVariables: ["CONTINUE_GLOBAL_DIR"],
  oneShot: {
    args: (accept, flags, prompt) => [...accept, ...flags, "-p", unlikeFlag(prompt)],
    accept: ["--auto"],
    quiet: [],
    noModel: true,
  },
  lasting: (args) => lastingFlags(FLAGS, args),
  openFeed,
  input: cnInput,
  transcripts: cnTranscripts,
  usage: cnUsage,
};
