import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FlagSpec, hasFlag, headlessOn, lastingFlags, parseArguments, unlikeFlag } from "../arguments.ts";
import { hookCommand, hookGroup } from "../hooks.ts";
import type { Kind } from "../kind.ts";
import { CALL_TIMEOUT_S, SERVER_NAME, serverCommand } from "../tool-server.ts";
import { TRUST_PARENT } from "../worktree-trust.ts";
import { QwenFeed } from "./feed.ts";
import { decodeQwenHook, QWEN_EVENTS } from "./hooks.ts";
import { qwenInput } from "./input.ts";
import { qwenScreen } from "./screen.ts";
import { defaultsFile, qwenHome, qwenSettings } from "./settings.ts";
import { qwenTranscripts } from "./transcript.ts";
import { qwenUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches:
    "-d --debug --bare --safe-mode --insecure --chat-recording -s --sandbox -y --yolo --experimental-lsp --openai-logging --screen-reader -c --continue --fork-session --telemetry",
  values: "-i --prompt-interactive -p --prompt --system-prompt --append-system-prompt --mcp-config",
  lists:
    "--allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --add-dir --core-tools --exclude-tools --disabled-slash-commands --fallback-model",
  once: "-i --prompt-interactive -p --prompt -c --continue -r --resume --session-id --fork-session --worktree --json-fd",
};

const DEFAULTS = "qwen-defaults.json";
const SERVERS = "qwen-mcp.json";

const hasHeadlessFlag = headlessOn(FLAGS, "-p --prompt -v --acp --experimental-acp -l --list-extensions", "");

const server = (assets: string): object => ({ ...serverCommand(assets), timeout: CALL_TIMEOUT_S * 1000 });

export const qwen: Kind = {
  name: "qwen",
  programs: ["qwen", "qwen-code"],
  brand: { logo: 0xe1b0, colour: "#615ced", titleSigns: "◐✳\ufe0e" },
  npmPackage: "@qwen-code/qwen-code",
  relaunches: 2,
  // A bare word is a subcommand, or the prompt of a one-shot.
  isHeadless: (args) =>
    hasHeadlessFlag(args) ||
    (parseArguments(FLAGS, args).positionals.length > 0 && !hasFlag(FLAGS, args, "-i --prompt-interactive")),
  oldest: "0.24.4",
  tested: "0.24.4",
  screen: qwenScreen,
  firstBoxMs: 1500,
  identityVariables:
    /^QWEN_(CODE|PROJECT_DIR|CODE_(CLI|NO_RELAUNCH|SESSION_ID|AGENT_ID|PROMPT_ID|PROJECT_DIR|MODEL|MODEL_IDENTITY|STARTUP_VERSION|MANAGED_NPM_\w+|MESSAGING_\w+))$/,
  modelFlags: ["--model", "-m"],
  oneShot: {
    args: (accept, flags, prompt) => [...accept, ...flags, "-p", unlikeFlag(prompt)],
    accept: ["--yolo"],
    maxTurns: "--max-session-turns",
    quiet: [],
    loud: ["--output-format", "stream-json"],
  },
  worktreeTrustStep: TRUST_PARENT,
  homeVariables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
  assets(folder) {
    const hooks = Object.fromEntries(QWEN_EVENTS.map((event) => [event, [hookGroup(hookCommand(folder, "qwen"))]]));
    return {
      // It rewrites a file that has no version.
      [DEFAULTS]: JSON.stringify({ hooks, $version: 4 }),
      [SERVERS]: JSON.stringify({ mcpServers: { [SERVER_NAME]: { ...server(folder), alwaysLoadTools: true } } }),
    };
  },
  // Hooks for one launch come as the system's defaults, and run beside the user's. Where the system has defaults of its
  // own, those stay, and Radar goes by the transcript.
  wire({ args, env, assets }) {
    const [ours, theirs] = [join(assets, DEFAULTS), defaultsFile(env)];
    const isFree = theirs.endsWith(`/${DEFAULTS}`) || !existsSync(theirs);
    return { args: [...args], ...(isFree && { env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: ours } }) };
  },
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, "--resume", id],
  },
  decodeHook: decodeQwenHook,
  openFeed: (agent) => new QwenFeed(agent),
  fork: async () => (await import("./fork.ts")).qwenForking(FLAGS),
  input: qwenInput,
  settings: qwenSettings,
  tools: {
    loadsLate: true,
    // It takes the flag only once.
    wire: ({ args, assets }) => ({
      args: hasFlag(FLAGS, args, "--mcp-config") ? [...args] : [`--mcp-config=${join(assets, SERVERS)}`, ...args],
    }),
    settings: { type: "json", path: (env) => join(qwenHome(env), "settings.json"), entry: server },
  },
  transcripts: qwenTranscripts,
  usage: qwenUsage,
};
