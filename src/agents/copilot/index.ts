import { join } from "node:path";
import { type FlagSpec, headlessOn, lastingFlags } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { CALL_TIMEOUT_S, SERVER_NAME, serverCommand } from "../tool-server.ts";
import { CopilotFeed } from "./feed.ts";
import { copilotInput } from "./input.ts";
import { copilotScreen } from "./screen.ts";
import { copilotHome, copilotSettings } from "./settings.ts";
import { copilotTranscripts } from "./transcript.ts";
import { copilotUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches:
    "--allow-all --allow-all-paths --allow-all-tools --allow-all-urls --assisted-approval --autopilot --banner --continue --disable-builtin-mcps --disallow-temp-dir --experimental --fleet --no-ask-user --no-auto-update --no-color --no-custom-instructions --no-experimental --no-mouse --no-remote --plain-diff --plan --remote -s --silent --screen-reader --yolo",
  values: "-i --interactive -p --prompt -n --name -C --additional-mcp-config",
  lists: "--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url --deny-url",
  once: "-i --interactive -p --prompt --fleet -r --resume --continue --session-id --connect -n --name --attachment",
};

const SERVERS = "copilot-mcp.json";

const server = (assets: string): object => ({
  type: "local",
  ...serverCommand(assets),
  tools: ["*"],
  timeout: CALL_TIMEOUT_S * 1000,
});

export const copilot: Kind = {
  name: "copilot",
  programs: ["copilot", "github-copilot", "ghcs"],
  brand: { logo: 0xe1ac, titleName: "github copilot" },
  npmPackage: "@github/copilot",
  relaunches: true,
  isHeadless: headlessOn(
    FLAGS,
    "-p --prompt -v --acp --server --headless --environment-host",
    "app login help init config update version workflow sessions memories plugin mcp skill instruction lsp sandbox completion",
  ),
  oldest: "1.0.102",
  tested: "1.0.102",
  screen: copilotScreen,
  firstBoxMs: 1000,
  identityVariables: /^COPILOT_(CLI|CLI_BINARY_VERSION|AGENT_SESSION_ID|LOADER_PID|RUN_APP)$/,
  modelFlags: ["--model"],
  oneShot: {
    args: (accept, flags, prompt) => [...accept, ...flags, `--prompt=${prompt}`],
    accept: ["--allow-all"],
    quiet: ["--silent"],
    loud: ["--output-format", "json"],
  },
  worktreeTrustStep: 'Trust it once, with "remember this folder": that holds for the repository and all its worktrees.',
  homeVariables: ["COPILOT_HOME"],
  assets: (folder) => ({ [SERVERS]: JSON.stringify({ mcpServers: { [SERVER_NAME]: server(folder) } }) }),
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, `--resume=${id}`],
  },
  openFeed: (agent) => new CopilotFeed(agent),
  fork: async () => (await import("./fork.ts")).copilotForking(FLAGS),
  input: copilotInput,
  settings: copilotSettings,
  tools: {
    wire: ({ args, assets }) => ({ args: [`--additional-mcp-config=@${join(assets, SERVERS)}`, ...args] }),
    settings: { type: "json", path: (env) => join(copilotHome(env), "mcp-config.json"), entry: server },
  },
  transcripts: copilotTranscripts,
  usage: copilotUsage,
};
