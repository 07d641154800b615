import { type FlagSpec, flagValue, hasFlag, lastingFlags, parseArguments, unlikeFlag } from "../arguments.ts";
import type { Kind } from "../kind.ts";
import { ClineFeed } from "./feed.ts";
import { clineInput } from "./input.ts";
import { clineScreen } from "./screen.ts";
import { clineSettings } from "./settings.ts";
import { clineTranscripts } from "./transcript.ts";
import { clineUsage } from "./usage.ts";

const HUB = "--cline-hub-daemon";

const FLAGS: FlagSpec = {
  switches: `-p --plan -a --act -y --yolo --json -i --tui -z --zen --acp --worktree --update --kanban -v --verbose ${HUB}`,
  values:
    "--auto-approve -c --cwd --compaction --id -P --provider -k --key -m --model -s --system --retries -t --timeout --config",
  // It saves the key as its provider's.
  once: "--id --worktree -k --key",
};

/** A subcommand and a prompt both run without its screen, unless a flag asks for that. */
const isHeadless = (args: readonly string[]): boolean =>
  hasFlag(FLAGS, args, `${HUB} --json --acp -z --zen --update --kanban -h --help -V --version`) ||
  (parseArguments(FLAGS, args).positionals.length > 0 && !hasFlag(FLAGS, args, "-i --tui --id"));

// It has no `tools`: the hub starts their server with another Cline's environment, so no call would show whose it is.
// It has no `fork`: only its own screen makes one.
export const cline: Kind = {
  name: "cline",
  programs: ["cline"],
  brand: { logo: 0xe1a4, colour: "#586876" },
  relaunches: true,
  isHeadless,
  isSharedServer: (args) => args.includes(HUB),
  isClient: (args) => !hasFlag(FLAGS, args, "-y --yolo --data-dir"),
  oldest: "3.0.76",
  tested: "3.0.76",
  screen: clineScreen,
  titleMark: /^> /,
  // A Cline that inherited this from a command of the hub's would start as a hub.
  identityVariables: /^CLINE_(RUN_AS_HUB_DAEMON|HUB_LAUNCHER_\w+|WRAPPER_PATH)$/,
  homeVariables: ["CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", "CLINE_DB_DATA_DIR"],
  modelFlags: ["--model", "-m"],
  oneShot: {
    // Given a prompt, it approves everything unless it is told not to.
    args: (accept, flags, prompt) => [
      ...(accept.length > 0 ? accept : ["--auto-approve", "false"]),
      ...flags,
      // It takes a single word for a command that it does not know.
      unlikeFlag(/\s/.test(prompt) ? prompt : `${prompt} `),
    ],
    accept: ["--auto-approve", "true"],
    quiet: [],
    loud: ["--json"],
  },
  sessionIn: (args) => flagValue(FLAGS, args, "--id") ?? null,
  resume: {
    keep: async () => (await import("./keep.ts")).keeping(FLAGS),
    narrow: async () => (await import("./keep.ts")).narrowing(FLAGS),
    lasting: (args) => lastingFlags(FLAGS, args),
    args: (lasting, id) => [...lasting, "--id", id],
    opensEmpty: true,
  },
  openFeed: (agent) => new ClineFeed(agent),
  input: clineInput,
  settings: clineSettings,
  transcripts: clineTranscripts(FLAGS),
  usage: clineUsage,
};
