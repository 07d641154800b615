import { join } from "node:path";
import type { Signal } from "../../model/observation/signals.ts";
import { type FlagSpec, flagValue, hasFlag, headlessOn, isUuid, lastingFlags, unlikeFlag } from "../arguments.ts";
import { answerFact, hookDecoder, toolSignals } from "../hooks.ts";
import { textAt } from "../json.ts";
import type { Kind } from "../kind.ts";
import { CALL_TIMEOUT_S, serverCommand } from "../tool-server.ts";
import { TRUST_PARENT } from "../worktree-trust.ts";
import { GeminiFeed } from "./feed.ts";
import { geminiInput } from "./input.ts";
import { geminiScreen } from "./screen.ts";
import { geminiHome, geminiSettings } from "./settings.ts";
import { geminiTranscripts } from "./transcript.ts";
import { geminiUsage } from "./usage.ts";

const FLAGS: FlagSpec = {
  switches: "-d --debug --skip-trust -s --sandbox -y --yolo --screen-reader --raw-output --accept-raw-output-risk",
  values: "-i --prompt-interactive -p --prompt --session-file",
  lists: "--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories",
  once: "-i --prompt-interactive -p --prompt -r --resume --session-id --session-file",
};

const BAD_INPUT = 42;

function signalsOf(event: string | null, payload: unknown): Signal[] {
  switch (event) {
    case "BeforeAgent":
      return [{ type: "prompt", text: textAt(payload, "prompt") }];
    case "AfterAgent": {
      const reply = textAt(payload, "prompt_response");
      // That is what it says after an API error, which the transcript and the screen describe.
      return reply === "[no response text]" ? [] : [...answerFact(reply), { type: "idle", outcome: "finished" }];
    }
    case "Notification": {
      if (textAt(payload, "notification_type") !== "ToolPermission") return [];
      const reason = textAt(payload, "details", "type") === "ask_user" ? "question" : "permission";
      const command = textAt(payload, "details", "command");
      return [
        { type: "blocked", reason, detail: command ? `wants to run: ${command}` : textAt(payload, "details", "title") },
      ];
    }
    case "BeforeTool":
      return toolSignals("PreToolUse", payload);
    case "AfterTool":
      return toolSignals("PostToolUse", payload);
    default:
      return [];
  }
}

export const gemini: Kind = {
  name: "gemini",
  programs: ["gemini"],
  brand: { mark: "✦", logo: 0xe1ae, colour: "#4285f4", titleSigns: "✦" },
  npmPackage: "@google/gemini-cli",
  relaunches: true,
  isHeadless: headlessOn(
    FLAGS,
    "-p --prompt -v --acp --experimental-acp --list-sessions --delete-session --list-models -l --list-extensions",
    "mcp extensions extension skills skill hooks hook gemma models",
  ),
  oldest: "0.41.0",
  tested: "0.72.0",
  screen: geminiScreen,
  firstBoxMs: 1500,
  identityVariables: /^GEMINI_(CLI|CLI_NO_RELAUNCH|SESSION_ID|PROJECT_DIR|CWD)$/,
  modelFlags: ["--model", "-m"],
  oneShot: {
    args: (accept, flags, prompt) => [...accept, ...flags, "-p", unlikeFlag(prompt)],
    accept: ["--yolo"],
    quiet: [],
    loud: ["--output-format", "stream-json"],
  },
  worktreeTrustStep: TRUST_PARENT,
  homeVariables: ["GEMINI_CLI_HOME"],
  // No hooks: it takes them for one launch only from a file that root owns. A chosen id finds its transcript.
  wire({ args }) {
    if (hasFlag(FLAGS, args, "-r --resume --session-id --session-file")) return { args: [...args] };
    // The global, which loads at its first use: every search imports this file.
    const id = crypto.randomUUID();
    // It restarts itself with the same arguments, after a change of settings, trust or login, and then refuses the id.
    const again = { status: BAD_INPUT, args: [...lastingFlags(FLAGS, args), "--resume", id] };
    return { args: ["--session-id", id, ...args], again };
  },
  sessionIn(args) {
    const id = flagValue(FLAGS, args, "-r --resume --session-id");
    // A number or `latest` picks from a list, and names nothing.
    return id && isUuid(id) ? id : null;
  },
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, "--resume", id],
  },
  decodeHook: hookDecoder(signalsOf),
  openFeed: (agent) => new GeminiFeed(agent),
  fork: async () => (await import("./fork.ts")).geminiForking(FLAGS),
  input: geminiInput,
  settings: geminiSettings,
  tools: {
    settings: {
      type: "json",
      path: (env) => join(geminiHome(env), "settings.json"),
      entry: (assets) => ({ ...serverCommand(assets), timeout: CALL_TIMEOUT_S * 1000 }),
    },
  },
  transcripts: geminiTranscripts,
  usage: geminiUsage,
  integration: {
    type: "hooks",
    events: ["SessionStart", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "Notification"],
    path: (env) => join(geminiHome(env), "settings.json"),
    adds: "the current tool, and a sure conversation id when several run in one directory",
  },
};
