import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Env } from "../../system/paths.ts";
import {
  type FlagSpec,
  flagValue,
  hasFlag,
  headlessOn,
  lastingFlags,
  parseArguments,
  unlikeFlag,
} from "../arguments.ts";
import { listAt } from "../json.ts";
import type { Kind } from "../kind.ts";
import { SERVER_NAME, serverCommand } from "../tool-server.ts";
import { opencodeInput } from "./input.ts";
import { opencodeScreen } from "./screen.ts";
import { inlineConfig, opencodeConfig, opencodeSettings } from "./settings.ts";
import { opencodeTranscripts } from "./transcript.ts";
import { opencodeUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches: "--print-logs --pure --mdns -c --continue --fork --auto --mini --no-replay",
  values: "--prompt",
  lists: "--cors",
  once: "-c --continue -s --session --fork --prompt",
};

const PLUGIN = "opencode-plugin.js";

const plugins = (env: Env): string => join(opencodeConfig(env), "plugins");

function servers(assets: string): object {
  const { command, args } = serverCommand(assets);
  return { [SERVER_NAME]: { type: "local", command: [command, ...args] } };
}

export const opencode: Kind = {
  name: "opencode",
  programs: ["opencode", "opencode2", "open-code"],
  brand: { mark: "□", logo: 0xe1a2, titleName: "oc" },
  npmPackage: "opencode-ai",
  relaunches: true,
  isHeadless: headlessOn(
    FLAGS,
    "-v",
    "run serve web acp mcp completion debug providers auth agent upgrade uninstall models stats export import github session plugin plug db",
  ),
  isClient: (args) => parseArguments(FLAGS, args).positionals[0] === "attach",
  oldest: "1.18.14",
  tested: "1.19.5",
  screen: opencodeScreen,
  worksOffscreen: true,
  titleMark: /^OC \| /,
  identityVariables: /^(AGENT|OPENCODE|OPENCODE_(PID|RUN_ID|PROCESS_ROLE))$/,
  modelFlags: ["--model", "-m"],
  oneShot: {
    args: (accept, flags, prompt) => ["run", ...accept, ...flags, unlikeFlag(prompt)],
    accept: ["--auto"],
    quiet: [],
    loud: ["--format", "json"],
  },
  homeVariables: ["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_DB", "XDG_DATA_HOME"],
  extensions: { [PLUGIN]: "agents/opencode/plugin.ts" },
  wire({ args, env, assets }) {
    const config = inlineConfig(env);
    const plugin = [...new Set([...listAt(config, "plugin"), pathToFileURL(join(assets, PLUGIN)).href])];
    return { args: [...args], env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }) } };
  },
  sessionIn: (args) => (hasFlag(FLAGS, args, "--fork") ? null : (flagValue(FLAGS, args, "-s --session") ?? null)),
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    // Its one bare argument is a directory, never a prompt.
    lasting: (args) => [...parseArguments(FLAGS, args).positionals, ...lastingFlags(FLAGS, args)],
    args: (lasting, id) => [...lasting, "--session", id],
  },
  fork: async () => (await import("./fork.ts")).opencodeForking(FLAGS),
  input: opencodeInput,
  settings: opencodeSettings,
  tools: {
    wire({ args, env, assets }) {
      const config = inlineConfig(env);
      const mcp = { ...config.mcp, ...servers(assets) };
      return { args: [...args], env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, mcp }) } };
    },
    settings: {
      type: "module",
      path: (env) => join(plugins(env), "radar-tools.js"),
      source: (assets) =>
        `export const RadarTools = async () => ({ config: async (config) => { config.mcp = { ...${JSON.stringify(servers(assets))}, ...config.mcp }; } });`,
    },
  },
  transcripts: opencodeTranscripts,
  usage: opencodeUsage,
  integration: {
    type: "extension",
    asset: PLUGIN,
    loader: (url) => `export const Radar = () => import(${url}).then((radar) => radar.Radar(), () => ({}));`,
    path: (env) => join(plugins(env), "radar.js"),
    adds: "the conversation id (so it can be resumed), the last answer, the current tool, and receipts from the agent itself",
  },
};
