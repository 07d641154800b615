import { join } from "node:path";
import { type FlagSpec, flagValue, hasFlag, headlessOn, lastingFlags, withFlagValue } from "../arguments.ts";
import { hookCommand, hookGroup } from "../hooks.ts";
import type { Kind } from "../kind.ts";
import { SERVER_NAME, serverCommand } from "../tool-server.ts";
import { TRUST_REPOSITORY } from "../worktree-trust.ts";
import { ClaudeFeed } from "./feed.ts";
import { CLAUDE_EVENTS, decodeClaudeHook } from "./hooks.ts";
import { claudeInput } from "./input.ts";
import { claudeScreen } from "./screen.ts";
import { claudeHome, claudeSettings, claudeStateFile } from "./settings.ts";
import { movedSession, runningJob, terminalHolder } from "./status.ts";
import { RECORDER, RECORDING, recorder, recording, statusLine, withStatusLine } from "./status-line.ts";
import { claudeTranscripts } from "./transcript.ts";
import { claudeUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches:
    "--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare --brief --chrome -c --continue --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections --fork-session --ide --no-chrome -p --print --restricted --safe-mode --strict-mcp-config --tmux --verbose",
  values:
    "--agents --append-system-prompt --debug-file --json-schema -n --name --plugin-dir --settings --system-prompt",
  lists:
    "--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file --mcp-config --tools",
  once: "-c --continue -r --resume --session-id --fork-session --from-pr --teleport --file --cloud --environment",
};

const FEWER_SETTINGS = "--setting-sources --restricted --bare --safe-mode";
const FEWER_SETTINGS_VARIABLES = ["CLAUDE_CODE_RESTRICTED", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

const ATTACH = "attach";
const SETTINGS = "claude-settings.json";
const HOOKS_ONLY = "claude-hooks.json";
const SERVERS = "claude-mcp.json";
const PLUGIN = "claude-plugin";

export const claude: Kind = {
  name: "claude",
  programs: ["claude", "claude-code"],
  brand: { mark: "§", logo: 0xe1a0, colour: "#d97757", titleSigns: "§✳", titleName: "claude code" },
  npmPackage: "@anthropic-ai/claude-code",
  isHeadless: headlessOn(
    FLAGS,
    "-p --print -v --bg --background --desktop",
    "accept-program auth auto-mode bg-pty-host bg-spare daemon doctor gateway import install kill logs mcp plugin plugins purge respawn rm setup-token stop ultrareview update upgrade",
  ),
  isSharedServer: ([first, second]) => first === "daemon" && second === "run",
  oldest: "2.1.288",
  tested: "2.1.358",
  screen: claudeScreen,
  titleMark: /^✳ /,
  identityVariables:
    /^(CLAUDECODE|AI_AGENT|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|EFFORT)|CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SESSION_\w+|CHILD_SESSION|MESSAGING_\w+))$/,
  modelFlags: ["--model"],
  oneShot: {
    args: (accept, flags, prompt) => ["-p", ...accept, ...flags, "--", prompt],
    accept: ["--dangerously-skip-permissions"],
    maxTurns: "--max-turns",
    quiet: [],
    loud: ["--verbose", "--output-format", "stream-json"],
  },
  harnessAlias: "claude-code",
  worktreeTrustStep: TRUST_REPOSITORY,
  homeVariables: ["CLAUDE_CONFIG_DIR"],
  assets(folder) {
    const hooks = Object.fromEntries(CLAUDE_EVENTS.map((event) => [event, [hookGroup(hookCommand(folder, "claude"))]]));
    return {
      [SETTINGS]: JSON.stringify({ hooks, statusLine: statusLine(folder) }),
      [HOOKS_ONLY]: JSON.stringify({ hooks }),
      [RECORDER]: recorder(folder),
      // Otherwise the model sees only the names of the tools, until it asks for more.
      [SERVERS]: JSON.stringify({ mcpServers: { [SERVER_NAME]: { ...serverCommand(folder), alwaysLoad: true } } }),
      [`${PLUGIN}/.claude-plugin/plugin.json`]: JSON.stringify({ name: "radar" }),
      [`${PLUGIN}/hooks/hooks.json`]: JSON.stringify({ hooks }),
    };
  },
  wire({ args, env, cwd, assets }) {
    // A conversation that has outlived its pane cannot be resumed, and still has the flags that it was launched with.
    const resumed = hasFlag(FLAGS, args, "--fork-session") ? undefined : flagValue(FLAGS, args, "-r --resume");
    const job = resumed && runningJob(claudeHome(env), resumed);
    if (job) return { args: [ATTACH, job] };
    // Radar's status line runs the one in Claude's usual files, and must not where Claude would leave some out.
    const readsAll = !hasFlag(FLAGS, args, FEWER_SETTINGS) && !FEWER_SETTINGS_VARIABLES.some((name) => env[name]);
    const theirs = flagValue(FLAGS, args, "--settings");
    if (theirs === undefined) return { args: ["--settings", join(assets, readsAll ? SETTINGS : HOOKS_ONLY), ...args] };
    // Only one --settings counts. When the user brings theirs, the same hooks come as a plugin.
    const merged = readsAll ? withStatusLine(theirs, cwd, assets) : null;
    const rest = merged === null ? args : withFlagValue(FLAGS, args, "--settings", merged);
    return { args: ["--plugin-dir", join(assets, PLUGIN), ...rest] };
  },
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    // A conversation goes back to its worktree by itself. Asked for one again, Claude would move it to a new one.
    args: (lasting, id) => [...lastingFlags({ ...FLAGS, once: "-w --worktree --tmux" }, lasting), "--resume", id],
    movedTo: (id, env, lastScreen) => movedSession(claudeHome(env), id, lastScreen),
    heldBy: (id, env) => terminalHolder(claudeHome(env), id),
  },
  decodeHook: decodeClaudeHook,
  openFeed: (agent) => new ClaudeFeed(agent),
  fork: async () => (await import("./fork.ts")).claudeForking(FLAGS),
  input: claudeInput,
  settings: claudeSettings,
  tools: {
    loadsLate: true,
    // With `=`, because the flag would take a prompt that follows it for one more file.
    wire: ({ args, assets }) => ({
      args: args[0] === ATTACH ? [...args] : [`--mcp-config=${join(assets, SERVERS)}`, ...args],
    }),
    settings: {
      type: "json",
      path: claudeStateFile,
      entry: (assets) => ({ type: "stdio", ...serverCommand(assets) }),
    },
  },
  transcripts: claudeTranscripts,
  quota: { home: claudeHome, load: () => import("./quota.ts") },
  usage: claudeUsage,
  integration: {
    type: "hooks",
    events: CLAUDE_EVENTS,
    statusLine: { key: "statusLine", prefix: recording, anyPrefix: RECORDING },
    path: (env) => join(claudeHome(env), "settings.json"),
    adds: "the current tool, subagent and background counts, quota, and receipts from the agent itself",
  },
};
