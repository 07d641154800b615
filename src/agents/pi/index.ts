import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { flagValue, headlessOn, lastingFlags, unlikeFlag } from "../arguments.ts";
import type { Kind, OneShot } from "../kind.ts";
import { TRUST_PARENT } from "../worktree-trust.ts";
import { FLAGS } from "./flags.ts";
import { piInput } from "./input.ts";
import { piScreen } from "./screen.ts";
import { piHome, piSettings } from "./settings.ts";
import { piTranscripts } from "./transcript.ts";
import { piUsage } from "./usage.ts";

const runsOnce = headlessOn(
  FLAGS,
  "-p --print -v --export --list-models",
  "install remove uninstall update list config auth mcp",
);

const EXTENSION = "pi-extension.js";
const FLEET_EXTENSION = "pi-fleet.js";

export const loader = (url: string): string =>
  `export default (pi) => import(${url}).then((radar) => radar.default(pi), () => {});`;

export const ONE_SHOT: OneShot = {
  args: (_accept, flags, prompt) => ["--print", ...flags, unlikeFlag(prompt)],
  quiet: [],
  loud: ["--mode", "json"],
};

export const pi: Kind = {
  name: "pi",
  programs: ["pi"],
  brand: { mark: "π", logo: 0xe1a9, colour: "#d67079", titleSigns: "π" },
  npmPackage: "pi-coding-agent",
  // Its third mode, `text`, is the interactive one.
  isHeadless: (args) => runsOnce(args) || /^(json|rpc)$/.test(flagValue(FLAGS, args, "--mode") ?? ""),
  oldest: "1.0.3",
  tested: "1.10.0",
  screen: piScreen,
  titleMark: /^π (- )?/,
  identityVariables: /^PI_(CODING_AGENT|SESSION_(ID|FILE)|PROVIDER|MODEL|REASONING_LEVEL)$/,
  modelFlags: ["--model"],
  oneShot: ONE_SHOT,
  worktreeTrustStep: TRUST_PARENT,
  homeVariables: ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
  extensions: { [EXTENSION]: "agents/pi/extension.ts", [FLEET_EXTENSION]: "entries/pi-fleet.ts" },
  wire: ({ args, assets }) => ({ args: ["-e", join(assets, EXTENSION), ...args] }),
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, "--session", id],
  },
  fork: async () => (await import("./fork.ts")).piForking(FLAGS),
  input: piInput,
  settings: piSettings,
  tools: {
    wire: ({ args, assets }) => ({ args: ["-e", join(assets, FLEET_EXTENSION), ...args] }),
    settings: {
      type: "module",
      path: (env) => join(piHome(env), "extensions", "radar-fleet.js"),
      source: (assets) => loader(JSON.stringify(pathToFileURL(join(assets, FLEET_EXTENSION)).href)),
    },
  },
  transcripts: piTranscripts(FLAGS),
  quota: { home: piHome, load: () => import("./quota.ts") },
  usage: piUsage,
  integration: {
    type: "extension",
    asset: EXTENSION,
    loader,
    path: (env) => join(piHome(env), "extensions", "radar.js"),
    adds: "the conversation id (so it can be resumed), the last answer, the current tool, and exact prompts with receipts",
  },
};
