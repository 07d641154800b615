import { type FlagSpec, headlessOn, lastingFlags, unlikeFlag } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { crushFeed } from "./feed.ts";
import { crushInput } from "./input.ts";
import { crushScreen } from "./screen.ts";
import { crushSettings } from "./settings.ts";
import { crushTranscripts } from "./transcript.ts";

const FLAGS: FlagSpec = {
  switches: "-d --debug -y --yolo -C --continue",
  values: "-c --cwd -D --data-dir -s --session",
  // Later versions have these.
  once: "-s --session -C --continue",
};

// No `resume`: it opens a conversation only from its own list. No `usage`: it keeps no request's tokens but the last.
// Its data directory, the project's .crush/, holds a .gitignore of everything, so git never sees it as work.
export const crush: Kind = {
  name: "crush",
  programs: ["crush"],
  brand: { colour: "#ff388b" },
  npmPackage: "@charmland/crush",
  relaunches: true,
  isHeadless: headlessOn(
    FLAGS,
    "-v",
    "run completion dirs help login logs models projects schema stats update-providers",
  ),
  oldest: "0.46.1",
  tested: "0.46.1",
  screen: crushScreen,
  homeVariables: ["CRUSH_GLOBAL_DATA", "XDG_DATA_HOME"],
  oneShot: {
    // `run` asks for nothing, and refuses --yolo as an unknown flag.
    args: (_accept, flags, prompt) => ["run", ...flags, unlikeFlag(prompt)],
    accept: ["--yolo"],
    quiet: ["--quiet"],
    loud: [],
    modelNeedsPrompt: true,
  },
  lasting: (args) => lastingFlags(FLAGS, args),
  openFeed: crushFeed,
  input: crushInput,
  settings: crushSettings,
  transcripts: crushTranscripts,
};
