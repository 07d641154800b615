import { join } from "node:path";
import { type FlagSpec, flagValue, headlessOn, lastingFlags, withoutFlags } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { CALL_TIMEOUT_S, serverCommand } from "../tool-server.ts";
import { KimiFeed } from "./feed.ts";
import { kimiInput } from "./input.ts";
import { kimiScreen } from "./screen.ts";
import { kimiHome, kimiSettings } from "./settings.ts";
import { kimiTranscripts } from "./transcript.ts";
import { kimiUsage } from "./usage.ts";

const SESSION = "-S --session -r --resume";

const FLAGS: FlagSpec = {
  switches: "-c --continue -C -y --yolo --yes --auto-approve --auto --plan",
  values: "-m --model -p --prompt --output-format --skills-dir --agent --agent-file --add-dir",
  once: `${SESSION} -c --continue -C`,
};

export const kimi: Kind = {
  name: "kimi",
  programs: ["kimi", "kimi-code"],
  brand: { logo: 0xe1a6, colour: "#1783ff" },
  npmPackage: "@moonshot-ai/kimi-code",
  isHeadless: headlessOn(
    FLAGS,
    "-p --prompt -V",
    "acp doctor export fork install-desktop login migrate provider rc remote server session update upgrade vis web __plugin_run_node",
  ),
  oldest: "2.1.0",
  tested: "2.1.0",
  screen: kimiScreen,
  homeVariables: ["KIMI_CODE_HOME"],
  modelFlags: ["--model", "-m"],
  // It asks nothing in this mode, and refuses the flags that would say so.
  oneShot: {
    args: (_accept, flags, prompt) => [...flags, `--prompt=${prompt}`],
    quiet: [],
    loud: ["--output-format", "stream-json"],
  },
  sessionIn: (args) => flagValue(FLAGS, args, SESSION) || null,
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    // A conversation keeps the profile that it began with.
    args: (lasting, id) => [...withoutFlags(FLAGS, lasting, "--agent --agent-file"), "--session", id],
  },
  fork: async () => (await import("./fork.ts")).kimiForking,
  openFeed: (agent) => new KimiFeed(agent),
  input: kimiInput,
  settings: kimiSettings,
  tools: {
    settings: {
      type: "json",
      path: (env) => join(kimiHome(env), "mcp.json"),
      entry: (assets) => ({ ...serverCommand(assets), toolTimeoutMs: CALL_TIMEOUT_S * 1000 }),
    },
  },
  transcripts: kimiTranscripts,
  usage: kimiUsage,
};
