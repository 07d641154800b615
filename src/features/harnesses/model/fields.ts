// Every key of a harness. The parser, the form and `radar harness add` are all made from this table.
// Every command loads it, so its schemas are kept apart, in schema.ts.
import { MCP_CLASSES, RESTART_POLICIES } from "./types.ts";

export interface Field {
  type: "text" | "path" | "list" | "boolean" | "integer";
  help: string;
  /** What holds when the key is absent, in words. */
  absent: string;
  /** In any letter case. Those of `harness` are the kinds. */
  choices?: readonly string[];
}

/** The harness that runs sh, and no agent. */
export const GENERIC = "generic";

const TABLE = {
  harness: { type: "text", help: "the kind of agent, or generic for sh", absent: "required" },
  description: { type: "text", help: "a line about it", absent: "none" },
  args: { type: "list", help: "the program's arguments; {workdir} is filled in", absent: "none" },
  prompt: { type: "text", help: "run once with this prompt, and exit", absent: "none" },
  prompt_file: { type: "path", help: "the same, read from a file at each run", absent: "none" },
  model: { type: "text", help: "the agent's model", absent: "the agent's own" },
  auto_accept: { type: "boolean", help: "skip the agent's permission prompts", absent: "false" },
  max_turns: { type: "integer", help: "the most turns that a prompt may take", absent: "no limit" },
  quiet: { type: "boolean", help: "print a prompt's answer without its progress", absent: "true" },
  schedule: { type: "text", help: "when to run: cron fields, @daily or @every 1h", absent: "none" },
  catch_up: { type: "boolean", help: "run once if scheduled runs were missed", absent: "false" },
  workdir: { type: "path", help: "its directory", absent: "~" },
  env_file: { type: "path", help: "a file of NAME=value lines", absent: "none" },
  restart: {
    type: "text",
    help: "when to start it again",
    absent: "always; no with a prompt or a schedule",
    choices: RESTART_POLICIES,
  },
  restart_delay: { type: "integer", help: "seconds to wait before a restart", absent: "0" },
  backend: { type: "text", help: "Radar's tmux server, or another", absent: "native", choices: ["native", "tmux"] },
  tmux_socket: { type: "text", help: "that other server's name or path", absent: "default" },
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

export const hasPrompt = ({ prompt, prompt_file }: Declared): boolean => (prompt ?? prompt_file) !== undefined;
