// The command lines by which each kind runs with nobody at it.
import { type Declared, GENERIC, hasPrompt } from "../features/harnesses/model/fields.ts";
import type { Kind } from "./kind.ts";
import { KINDS, kindNamed } from "./kinds.ts";

/** A kind cannot honour a key whose flag is absent. */
interface Unattended {
  /** Runs one prompt and exits. `accept` is apart from the other flags, for a program that wants it first. */
  once(accept: string[], flags: string[], prompt: string): string[];
  accept?: string[];
  maxTurns?: string;
  /** The flags for `quiet = true`, and for `quiet = false`. */
  quiet?: string[];
  loud?: string[];
  /** It takes `--model` only with a prompt. */
  modelNeedsPrompt?: boolean;
}

/** For a program with no `--`, or one that passes it on as part of the prompt. */
const unlikeFlag = (prompt: string): string => (/^[-@]/.test(prompt) ? ` ${prompt}` : prompt);

const PI: Unattended = {
  once: (_accept, flags, prompt) => ["--print", ...flags, unlikeFlag(prompt)],
  quiet: [],
  loud: ["--mode", "json"],
};

const UNATTENDED: Record<string, Unattended> = {
  claude: {
    once: (accept, flags, prompt) => ["-p", ...accept, ...flags, "--", prompt],
    accept: ["--dangerously-skip-permissions"],
    maxTurns: "--max-turns",
    quiet: [],
    loud: ["--verbose", "--output-format", "stream-json"],
  },
  codex: {
    once: (accept, flags, prompt) => ["exec", ...accept, ...flags, "--", prompt],
    accept: ["--sandbox", "workspace-write", "-c", 'approval_policy="never"'],
    loud: [],
  },
  crush: {
    once: (accept, flags, prompt) => [...accept, "run", ...flags, unlikeFlag(prompt)],
    accept: ["--yolo"],
    quiet: ["--quiet"],
    loud: [],
    modelNeedsPrompt: true,
  },
  gemini: {
    once: (accept, flags, prompt) => [...accept, ...flags, "-p", unlikeFlag(prompt)],
    accept: ["--yolo"],
    quiet: [],
    loud: ["--output-format", "stream-json"],
  },
  opencode: {
    once: (accept, flags, prompt) => ["run", ...accept, ...flags, unlikeFlag(prompt)],
    accept: ["--auto"],
    quiet: [],
    loud: ["--format", "json"],
  },
  omp: PI,
  pi: PI,
};

const ALIASES: Record<string, string> = { "claude-code": "claude", [GENERIC]: "sh" };

/** What the key `harness` may be. */
export const HARNESS_KINDS = [
  ...KINDS.filter(({ input }) => input).map(({ name }) => name),
  ...Object.keys(ALIASES).reverse(),
  ...KINDS.filter(({ input }) => !input).map(({ name }) => name),
];

export function kindOf({ harness = GENERIC }: Declared): Kind {
  return kindNamed(ALIASES[harness] ?? harness);
}

/** Why this kind cannot run as declared, if it cannot. */
export function unrunnable(declared: Declared): string | null {
  return hasPrompt(declared) && !UNATTENDED[kindOf(declared).name]
    ? `prompt cannot be given to ${declared.harness}, because Radar does not know how it takes one. Put it in args.`
    : null;
}

function flagsFor(declared: Declared): { accept: string[]; flags: string[]; ignored: string[] } {
  const { auto_accept, model, max_turns, quiet } = declared;
  const kind = UNATTENDED[kindOf(declared).name];
  const prompted = hasPrompt(declared);
  const ignored: string[] = [];
  const honour = (key: string, flags: string[] | false | undefined): string[] => {
    if (!flags) ignored.push(key);
    return flags || [];
  };
  const accept = auto_accept ? honour("auto_accept", kind?.accept) : [];
  const modelFlag = kindOf(declared).modelFlags?.[0] ?? (kind && "--model");
  const flags = model
    ? honour("model", !!modelFlag && (prompted || !kind?.modelNeedsPrompt) && [modelFlag, model])
    : [];
  if (prompted && max_turns) flags.push(...honour("max_turns", !!kind?.maxTurns && [kind.maxTurns, `${max_turns}`]));
  if (prompted && quiet === undefined) flags.push(...(kind?.quiet ?? []));
  else if (prompted) flags.push(...honour("quiet", quiet ? kind?.quiet : kind?.loud));
  return { accept, flags, ignored };
}

export function ignoredKeys(declared: Declared): string[] {
  return flagsFor(declared).ignored.map((key) => `${key} has no effect: ${declared.harness} has no flag for it.`);
}

export function argumentsFor(declared: Declared, workdir: string, prompt: string | null): string[] {
  const { accept, flags } = flagsFor(declared);
  const kind = UNATTENDED[kindOf(declared).name];
  if (kind && prompt !== null) return kind.once(accept, flags, prompt);
  return [...accept, ...flags, ...(declared.args ?? []).map((word) => word.replaceAll("{workdir}", () => workdir))];
}
