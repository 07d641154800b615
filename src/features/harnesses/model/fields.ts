// Every key of a harness. The parser, the form and `radar harness add` are all made from this table.
import { messageOf } from "../../../model/errors.ts";
import { suggestion } from "../../../model/names.ts";
import { parseSchedule } from "./schedule.ts";
import { MCP_CLASSES, RESTART_POLICIES, type Value } from "./types.ts";

export interface Field {
  type: "text" | "path" | "list" | "boolean" | "integer";
  help: string;
  /** What holds when the key is absent, in words. */
  absent: string;
  /** In any letter case. Those of `harness` are the kinds. */
  choices?: readonly string[];
  /** Why a value of the right type is wrong. */
  refuse?(value: never): string | null;
}

const MAX_INTEGER = 1_000_000;

const notBlank = (value: string): string | null => (value.trim() === "" ? "is blank. Fill it in, or remove it" : null);

function badSchedule(value: string): string | null {
  try {
    parseSchedule(value);
    return null;
  } catch (error) {
    return `${JSON.stringify(value.slice(0, 80))} is not valid: ${messageOf(error)}`;
  }
}

const TABLE = {
  harness: { type: "text", help: "the kind of agent, or generic for sh", absent: "required" },
  description: { type: "text", help: "a line about it", absent: "none" },
  args: { type: "list", help: "the program's arguments; {workdir} is filled in", absent: "none" },
  prompt: { type: "text", help: "run once with this prompt, and exit", absent: "none", refuse: notBlank },
  prompt_file: { type: "path", help: "the same, read from a file at each run", absent: "none", refuse: notBlank },
  model: {
    type: "text",
    help: "the agent's model",
    absent: "the agent's own",
    refuse: (value: string) => (/^[^\s-]\S*$/.test(value) ? null : "must be one word"),
  },
  auto_accept: { type: "boolean", help: "skip the agent's permission prompts", absent: "false" },
  max_turns: { type: "integer", help: "the most turns that a prompt may take", absent: "no limit" },
  quiet: { type: "boolean", help: "print a prompt's answer without its progress", absent: "true" },
  schedule: {
    type: "text",
    help: "when to run: cron fields, @daily or @every 1h",
    absent: "none",
    refuse: badSchedule,
  },
  catch_up: { type: "boolean", help: "run once for the firings that were missed", absent: "false" },
  workdir: { type: "path", help: "its directory", absent: "~", refuse: notBlank },
  env_file: { type: "path", help: "a file of NAME=value lines", absent: "none", refuse: notBlank },
  restart: {
    type: "text",
    help: "when to start it again",
    absent: "always; no with a prompt or a schedule",
    choices: RESTART_POLICIES,
  },
  restart_delay: { type: "integer", help: "seconds to wait before a restart", absent: "0" },
  backend: { type: "text", help: "Radar's tmux server, or another", absent: "native", choices: ["native", "tmux"] },
  tmux_socket: { type: "text", help: "that other server's name or path", absent: "default", refuse: notBlank },
  enabled: { type: "boolean", help: "start it with the daemon", absent: "false" },
  harvest_trajectory: { type: "boolean", help: "let MCP clients read its transcripts", absent: "false" },
  mcp_allow: { type: "list", help: "the MCP tools that it may call", absent: "read", choices: MCP_CLASSES },
} as const satisfies Record<string, Field>;

export type Key = keyof typeof TABLE;
export const FIELDS: Record<Key, Field> = TABLE;
export const KEYS = Object.keys(FIELDS) as Key[];

interface Types {
  text: string;
  path: string;
  list: string[];
  boolean: boolean;
  integer: number;
}

/** The keys of one harness that were given, and are right. */
export type Declared = { [K in Key]?: Types[(typeof TABLE)[K]["type"]] };

const isText = (value: unknown): boolean => typeof value === "string" && !value.includes("\0");

const SHAPES: Record<Field["type"], [fits: (value: unknown) => boolean, wanted: string]> = {
  text: [isText, "text in quotes"],
  path: [isText, "a path in quotes"],
  list: [(value) => Array.isArray(value) && value.every(isText), 'a list of texts, such as ["a", "b"]'],
  boolean: [(value) => typeof value === "boolean", "true or false"],
  integer: [
    (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_INTEGER,
    `a whole number from 0 to ${MAX_INTEGER}`,
  ],
};

/** The value as Radar uses it, or what is wrong with it, to follow its key in a sentence. */
export function readField(field: Field, given: unknown): { value: Value } | { fault: string } {
  const [fits, wanted] = SHAPES[field.type];
  if (!fits(given)) return { fault: `must be ${wanted}.` };
  const refusal = field.refuse?.(given as never);
  if (refusal) return { fault: `${refusal}.` };
  const { choices } = field;
  if (!choices) return { value: given as Value };
  const words = [given as string | string[]].flat().map((word) => word.toLowerCase());
  const wrong = words.find((word) => !choices.includes(word));
  if (wrong === undefined) return { value: field.type === "list" ? words : (words[0] ?? "") };
  const hint = suggestion(wrong, choices) || ` It can be ${choices.join(", ")}.`;
  return { fault: `cannot be ${JSON.stringify(wrong.slice(0, 80))}.${hint}` };
}
