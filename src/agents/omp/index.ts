// omp, or Oh My Pi, is a fork of Pi. It has Pi's extensions and transcripts, and a screen of its own.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type FlagSpec, flagValue, hasFlag, headlessOn, lastingFlags } from "../arguments.ts";
import type { Kind, Launch, Wiring } from "../kind.ts";
import { loader, ONE_SHOT } from "../pi/index.ts";
import { piUsage } from "../pi/usage.ts";
import { ompHome } from "./home.ts";
import { ompInput } from "./input.ts";
import { ompScreen } from "./screen.ts";
import { ompSettings } from "./settings.ts";
import { ompTranscripts } from "./transcript.ts";

const FLAGS: FlagSpec = {
  switches:
    "-p --print -c --continue --allow-home --from-claude --from-codex --no-session --no-tools --no-lsp --no-pty --hide-thinking --advisor --external-thinking --prewalk --no-prewalk --plan-yolo --print-thoughts --no-extensions --no-skills --no-rules --no-title --auto-approve --yolo",
  values:
    "--cwd --config --add-dir --fork --system-prompt --append-system-prompt --session-dir --hook -e --extension --trusted-extension --plugin-dir --skills",
  once: "-c --continue -r --resume --session --fork --from-claude --from-codex",
};

const runsOnce = headlessOn(
  FLAGS,
  "-p --print -v --export --alias",
  "acp auth-broker auth-gateway agents bench browser-relay cleanse collab commit completions __complete compress config dry-balance gc grep gallery git grievances images img if-bench install models plugin plugins ps say share setup shell read render ssh stats update usage tiny-models token ttsr worktree wt search q",
);
/** It runs its helpers, such as a broker of language servers, as itself with one of these. */
const isHelper = (args: readonly string[]): boolean => args.some((word) => word.startsWith("__omp_worker_"));

const EXTENSION = "omp-extension.js";
const FLEET_EXTENSION = "omp-fleet.js";

/** With `--trusted-extension` its user has named all that may load, and it refuses `-e`. */
const loading =
  (asset: string) =>
  ({ args, assets }: Launch): Wiring => ({
    args: hasFlag(FLAGS, args, "--trusted-extension") ? [...args] : ["-e", join(assets, asset), ...args],
  });

export const omp: Kind = {
  name: "omp",
  programs: ["omp"],
  brand: { logo: 0xe1a3, titleSigns: "π>!" },
  npmPackage: "@oh-my-pi/pi-coding-agent",
  isHeadless: (args) => runsOnce(args) || isHelper(args) || (flagValue(FLAGS, args, "--mode") ?? "text") !== "text",
  isSharedServer: (args) => args.some((word) => /^__omp_worker_(?:(?:daemon|blob)_broker|lsp_mux)$/.test(word)),
  tested: "18.2.3",
  oldest: "18.2.3",
  screen: ompScreen,
  startMs: 20_000,
  drawsEarly: true,
  titleMark: /^π [>!:⠀-⣿] /,
  identityVariables: /^OMPCODE$/,
  modelFlags: ["--model"],
  oneShot: {
    ...ONE_SHOT,
    args: (accept, flags, prompt) => ONE_SHOT.args([], [...accept, ...flags], prompt),
    accept: ["--auto-approve"],
  },
  homeVariables: [
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "PI_CONFIG_DIR",
    "OMP_PROFILE",
    "PI_PROFILE",
    "XDG_DATA_HOME",
  ],
  extensions: { [EXTENSION]: "agents/omp/extension.ts", [FLEET_EXTENSION]: "entries/omp-fleet.ts" },
  wire: loading(EXTENSION),
  resume: {
    keep: async () => (await import("../pi/keep.ts")).keeping(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, "--resume", id],
  },
  fork: async () => (await import("./fork.ts")).ompForking(FLAGS),
  input: ompInput,
  settings: ompSettings,
  tools: {
    wire: loading(FLEET_EXTENSION),
    settings: {
      type: "module",
      path: (env) => join(ompHome(env), "extensions", "radar-fleet.js"),
      source: (assets) => loader(JSON.stringify(pathToFileURL(join(assets, FLEET_EXTENSION)).href)),
    },
  },
  transcripts: ompTranscripts(FLAGS),
  quota: { home: ompHome, load: () => import("../pi/quota.ts") },
  usage: piUsage,
  integration: {
    type: "extension",
    asset: EXTENSION,
    loader,
    path: (env) => join(ompHome(env), "extensions", "radar.js"),
    adds: "the conversation id (so it can be resumed), the last answer, the current tool, and exact prompts with receipts",
  },
};
