import { join } from "node:path";
import type { Signal } from "../../model/observation/signals.ts";
import { RUN_VARIABLE } from "../../system/environment.ts";
import { type FlagSpec, hasFlag, headlessOn, isUuid, lastingFlags, parseArguments } from "../arguments.ts";
import { answerFact, hookDecoder, toolSignals } from "../hooks.ts";
import { textAt } from "../json.ts";
import type { Kind } from "../kind.ts";
import { CALL_TIMEOUT_S, SERVER_NAME, serverCommand } from "../tool-server.ts";
import { TRUST_REPOSITORY } from "../worktree-trust.ts";
import { openCodexFeed } from "./feed.ts";
import { codexInput, steerArguments } from "./input.ts";
import { codexScreen } from "./screen.ts";
import { codexHome, codexSettings } from "./settings.ts";
import { serverHolds } from "./shared-server.ts";
import { codexTranscripts } from "./transcript.ts";
import { codexUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches:
    "--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --full-auto --include-non-interactive --last --no-alt-screen --no-daemon --oss --search --strict-config --worktree --yolo",
  values: "-c --config -C --cd --add-dir",
  lists: "-i --image",
  once: "--last --all --include-non-interactive -i --image --worktree",
};

function signalsOf(event: string | null, payload: unknown): Signal[] {
  switch (event) {
    case "UserPromptSubmit":
      return textAt(payload, "agent_id") ? [] : [{ type: "prompt", text: textAt(payload, "prompt") }];
    case "Stop":
      return [...answerFact(textAt(payload, "last_assistant_message")), { type: "idle", outcome: "finished" }];
    case "Interrupt":
      return [{ type: "idle", outcome: "interrupted" }];
    default:
      return toolSignals(event, payload);
  }
}

function resumedIn(args: readonly string[]): string | null {
  const [command, id = ""] = parseArguments(FLAGS, args).positionals;
  return command === "resume" && isUuid(id) ? id : null;
}

/** Lines of TOML. Codex passes a server only the variables that it names. */
function serverEntry(assets: string): string[] {
  const entry = { ...serverCommand(assets), env_vars: [RUN_VARIABLE], tool_timeout_sec: CALL_TIMEOUT_S };
  return Object.entries(entry).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
}

export const codex: Kind = {
  name: "codex",
  programs: ["codex"],
  brand: { mark: "Λ", logo: 0xe1a1 },
  npmPackage: "@openai/codex",
  relaunches: true,
  isHeadless: headlessOn(
    FLAGS,
    "-V",
    "exec e review login logout mcp mcp-server app-server exec-server plugin completion update doctor sandbox debug apply queue features help remote-control archive unarchive delete migrate-rollouts migrate-nfs-db",
  ),
  isSharedServer: (args) => args[0] === "app-server" && (args.includes("--managed-daemon") || args[1] === "daemon"),
  isClient: (args) => !hasFlag(FLAGS, args, "--no-daemon"),
  oldest: "0.156.0",
  tested: "0.177.3",
  screen: codexScreen,
  identityVariables: /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX\w*|CI|MANAGED_\w+)$/,
  modelFlags: ["--model", "-m"],
  oneShot: {
    args: (accept, flags, prompt) => ["exec", ...accept, ...flags, "--", prompt],
    accept: ["--sandbox", "workspace-write", "-c", 'approval_policy="never"'],
    loud: [],
  },
  worktreeTrustStep: TRUST_REPOSITORY,
  homeVariables: ["CODEX_HOME"],
  // No hooks: new ones stop the launch at a review dialog. Without the shared server, the pane's own process
  // holds its transcript open, and has the environment that it was launched with.
  wire({ args, env, cwd }) {
    const resumed = resumedIn(args);
    const leftAlone = hasFlag(FLAGS, args, "--no-daemon --remote") || (resumed !== null && serverHolds(resumed, env));
    const own = leftAlone ? [...args] : ["--no-daemon", ...args];
    return { args: hasFlag(FLAGS, own, "--no-daemon") ? [...steerArguments({ args, env, cwd }), ...own] : own };
  },
  sessionIn: resumedIn,
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => ["resume", id, ...lasting],
  },
  decodeHook: hookDecoder(signalsOf),
  openFeed: (agent) => openCodexFeed(agent, !hasFlag(FLAGS, agent.args, "--no-daemon --remote")),
  fork: async () => (await import("./fork.ts")).codexForking(FLAGS),
  input: codexInput,
  settings: codexSettings,
  tools: {
    wire: ({ args, assets }) => ({
      args: ["-c", `mcp_servers.${SERVER_NAME}={${serverEntry(assets).join(", ")}}`, ...args],
    }),
    settings: { type: "toml", path: (env) => join(codexHome(env), "config.toml"), entry: serverEntry },
  },
  transcripts: codexTranscripts,
  quota: { home: codexHome, load: () => import("./quota.ts") },
  usage: codexUsage,
  integration: {
    type: "hooks",
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PermissionRequest", "Stop", "Interrupt"],
    path: (env) => join(codexHome(env), "hooks.json"),
    adds: "word of a permission request the moment it is made (when run with --no-daemon)",
    caveat: "Codex asks you to review the new hooks at its next start.",
  },
};
