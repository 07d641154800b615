// All that OpenCode and its forks have in common, as a kind.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Env } from "../../system/paths.ts";
import { type FlagSpec, flagValue, hasFlag, lastingFlags, parseArguments, unlikeFlag } from "../arguments.ts";
import { listAt } from "../json.ts";
import type { Kind, Launch, Wiring } from "../kind.ts";
import { SERVER_NAME, serverCommand } from "../tool-server.ts";
import { opencodeInput } from "./input.ts";
import { inlineConfig, opencodeSettings } from "./settings.ts";
import { opencodeTranscripts } from "./transcript.ts";
import { opencodeUsage } from "./usage.ts";
import { configFolder, type Variant, variableOf } from "./variant.ts";

export const FLAGS: FlagSpec = {
  switches: "--print-logs --pure --mdns -c --continue --fork --auto --mini --no-replay",
  values: "--prompt",
  lists: "--cors",
  once: "-c --continue -s --session --fork --prompt",
};

export const SUBCOMMANDS =
  "run serve acp mcp completion debug providers auth agent upgrade uninstall models stats export import github session plugin plug db";

function servers(assets: string): object {
  const { command, args } = serverCommand(assets);
  return { [SERVER_NAME]: { type: "local", command: [command, ...args] } };
}

/** `variables` go with Radar's plugin to each launch. */
export function opencodeFamily(
  variant: Variant,
  flags: FlagSpec,
  variables: Record<string, string> = {},
): Omit<Kind, "programs" | "screen"> {
  const asset = `${variant.name}-plugin.js`;
  const plugins = (env: Env): string => join(configFolder(variant, env), "plugins");
  const withConfig = ({ args }: Launch, config: object): Wiring => ({
    args: [...args],
    env: { ...variables, [variableOf(variant, "CONFIG_CONTENT")]: JSON.stringify(config) },
  });
  return {
    name: variant.name,
    relaunches: true,
    isClient: (args) => parseArguments(flags, args).positionals[0] === "attach",
    worksOffscreen: true,
    modelFlags: ["--model", "-m"],
    oneShot: {
      args: (accept, others, prompt) => ["run", ...accept, ...others, unlikeFlag(prompt)],
      accept: ["--auto"],
      quiet: [],
      loud: ["--format", "json"],
    },
    homeVariables: [...["CONFIG", "CONFIG_DIR", "DB"].map((ending) => variableOf(variant, ending)), "XDG_DATA_HOME"],
    extensions: { [asset]: "agents/opencode/plugin.ts" },
    wire(launch) {
      const config = inlineConfig(variant, launch.env);
      const plugin = [...new Set([...listAt(config, "plugin"), pathToFileURL(join(launch.assets, asset)).href])];
      return withConfig(launch, { ...config, plugin });
    },
    sessionIn: (args) =>
      hasFlag(flags, args, "--fork --cloud-fork") ? null : (flagValue(flags, args, "-s --session") ?? null),
    resume: {
      keep: async () => (await import("./keep.ts")).keeping(flags),
      narrow: async () => (await import("./keep.ts")).narrowing(flags),
      // Its one bare argument is a directory, never a prompt.
      lasting: (args) => [...parseArguments(flags, args).positionals, ...lastingFlags(flags, args)],
      args: (lasting, id) => [...lasting, "--session", id],
    },
    fork: async () => (await import("./fork.ts")).opencodeForking(flags),
    input: opencodeInput(variant),
    settings: opencodeSettings(variant),
    tools: {
      wire(launch) {
        const config = inlineConfig(variant, launch.env);
        return withConfig(launch, { ...config, mcp: { ...config.mcp, ...servers(launch.assets) } });
      },
      settings: {
        type: "module",
        path: (env) => join(plugins(env), "radar-tools.js"),
        source: (assets) =>
          `export const RadarTools = async () => ({ config: async (config) => { config.mcp = { ...${JSON.stringify(servers(assets))}, ...config.mcp }; } });`,
      },
    },
    transcripts: opencodeTranscripts(variant),
    usage: opencodeUsage,
    integration: {
      type: "extension",
      asset,
      loader: (url) => `export const Radar = () => import(${url}).then((radar) => radar.Radar(), () => ({}));`,
      path: (env) => join(plugins(env), "radar.js"),
      adds: "the conversation id (so it can be resumed), the last answer, the current tool, and receipts from the agent itself",
    },
  };
}
