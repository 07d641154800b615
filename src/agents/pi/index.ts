import { join } from "node:path";
import { type Grammar, headlessOn, lastingFlags, parseArguments } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { piScreen } from "./screen.ts";

const GRAMMAR: Grammar = {
  switches:
    "-p --print -c --continue -r --resume --no-session --no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np --no-themes --no-context-files -nc --verbose -a --approve -na --no-approve --offline",
  values:
    "--system-prompt --append-system-prompt --session --fork --session-dir --agent-dir -n --name -e --extension --skill --prompt-template --theme",
  once: "-c --continue -r --resume --session --session-id --fork",
};

export function hasBareArgument(args: readonly string[]): boolean {
  return parseArguments(GRAMMAR, args).positionals.length > 0;
}

const EXTENSION = "pi-extension.js";

export const pi: Kind = {
  name: "pi",
  programs: ["pi"],
  npmPackage: "pi-coding-agent",
  isHeadless: headlessOn(
    GRAMMAR,
    "-p --print -v --mode --export --list-models",
    "install remove uninstall update list config auth mcp",
  ),
  screen: piScreen,
  titleMark: /^π (- )?/,
  identityVariables: /^PI_(CODING_AGENT|SESSION_(ID|FILE)|PROVIDER|MODEL|REASONING_LEVEL)$/,
  modelFlags: ["--model"],
  homeVariables: ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
  wire: ({ args, assets }) => ({ args: ["-e", join(assets, EXTENSION), ...args] }),
  resume: {
    lasting: (args) => lastingFlags(GRAMMAR, args),
    args: (lasting, id) => [...lasting, "--session", id],
  },
  input: {
    enterPauseMs: 0,
    interruptKeys: ["Escape"],
    inbox: true,
    // Its editor trims a prompt anyway, and with a margin it would look like one of its panels.
    forBox: (text) =>
      /^\s*>\s/.test(text) && /^→ /m.test(text)
        ? {
            reason: "ambiguous",
            message:
              'In the editor of Pi, text that starts with ">" and has a line that starts with "→" looks just like a picker. Reword it.',
          }
        : text.trimStart(),
  },
  integration: {
    type: "extension",
    asset: EXTENSION,
    loader: (url) => `export default (pi) => import(${url}).then((radar) => radar.default(pi), () => {});`,
    path: (env) => join(env.PI_CODING_AGENT_DIR || join(env.HOME ?? "", ".pi", "agent"), "extensions", "radar.js"),
    adds: "the conversation id (so it can be resumed), the last answer, the current tool, and exact prompts with receipts",
  },
};
