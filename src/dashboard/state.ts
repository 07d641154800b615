import type { Agent, Server } from "../protocol/views.ts";
import type { Field } from "../terminal/field.ts";
import type { Size } from "../terminal/frame.ts";
import { DEFAULT_KEYMAP, type Keymap } from "./keys.ts";
import type { Row } from "./tree.ts";

export interface DashboardOptions {
  /** Run as a switcher in a tmux popup: the tree alone, closing once an agent has been opened. */
  popup?: boolean;
  /** A label for the header. */
  banner?: string;
  /** What is wrong with the settings. */
  problems?: string[];
}

/** How far the tree can be trusted. `stale` keeps the last good one; `unavailable` never had one. */
export type Source = { status: "connecting" | "current" } | { status: "stale" | "unavailable"; cause: string };

export interface Message {
  tone: "info" | "warning" | "error";
  text: string;
}

export interface Confirmation {
  kind: "confirm";
  verb: "stop" | "restart" | "forget";
  /** The agent as it was when the user asked. */
  target: Agent;
  button: "cancel" | "confirm";
}

export interface LaunchForm {
  kind: "launch";
  focus: "program" | "directory";
  program: Field;
  directory: Field;
  /** An index into `launchChoices`. */
  choice: number;
}

export interface Help {
  kind: "help";
  scroll: number;
}

export type Overlay = Confirmation | LaunchForm | Help;

export interface Dashboard {
  popup: boolean;
  banner: string | null;
  problems: readonly string[];
  home: string;
  cwd: string;
  keymap: Keymap;
  size: Size;

  source: Source;
  agents: ReadonlyMap<string, Agent>;
  servers: readonly Server[];
  /** The installed kinds. Null until the daemon has said. */
  kinds: readonly string[] | null;

  rows: readonly Row[];
  /** An agent's id, so that the selection survives any change to the rows. */
  selected: string | null;
  /** Where the last jump to an urgent agent landed. */
  jumpedTo: string | null;
  /** An agent to select as soon as its row arrives. */
  awaited: string | null;
  /** The index of the first row on show. */
  scroll: number;
  overlay: Overlay | null;
  message: Message | null;
  /** A view is being opened, or has the terminal. */
  viewing: boolean;
  /** The live agent last opened, until the next key: if it ends, the user is told. */
  visited: Agent | null;
}

export function initialState(options: DashboardOptions, place: Pick<Dashboard, "size" | "home" | "cwd">): Dashboard {
  return {
    ...place,
    popup: options.popup ?? false,
    banner: options.banner ?? null,
    problems: options.problems ?? [],
    keymap: DEFAULT_KEYMAP,
    source: { status: "connecting" },
    agents: new Map(),
    servers: [],
    kinds: null,
    rows: [],
    selected: null,
    jumpedTo: null,
    awaited: null,
    scroll: 0,
    overlay: null,
    message: null,
    viewing: false,
    visited: null,
  };
}

export function selectedAgent(state: Dashboard): Agent | undefined {
  return state.selected === null ? undefined : state.agents.get(state.selected);
}

export function countRecoverable(state: Dashboard): number {
  let count = 0;
  for (const agent of state.agents.values()) if (agent.recoverable) count++;
  return count;
}

/** The installed kinds that match what was typed, then the typed text itself, as any other program. */
export function launchChoices(form: LaunchForm, kinds: readonly string[] | null): string[] {
  const typed = form.program.text.trim();
  const matching = (kinds ?? []).filter((kind) => kind.startsWith(typed));
  if (typed === "") return matching;
  return matching.includes(typed) ? [typed, ...matching.filter((kind) => kind !== typed)] : [...matching, typed];
}
