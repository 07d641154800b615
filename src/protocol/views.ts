// What the daemon tells its clients. These shapes are also the CLI's JSON: add keys, never change one.

import type { Evidence } from "../model/observation/evidence.ts";
import type { BlockReason, ShownState, State } from "../model/state.ts";
import type { ContextFill, Usage } from "../model/usage.ts";
import type { PaneProcess } from "./processes.ts";

export interface Location {
  backend: string;
  instance: string;
  /** Qualified handles, such as `tmux:radar:%8`. */
  workspace: string;
  tab: string;
  pane: string;
}

export interface Exit {
  /** Null where nothing recorded the status, as for an agent started by hand. */
  code: number | null;
  signal: number | null;
  at: string;
}

export interface Dialog {
  id: string;
  /** What it asks, with its line breaks. */
  text: string;
  /** `text` may lack part of the request. */
  cut: boolean;
  choices: string[];
  /** The choices' numbers, where a list has scrolled and they are not 1, 2, 3 and so on. */
  numbers?: number[];
  /** It takes several of its choices. */
  multiple?: boolean;
}

/** Features add their own fields to this, to `AgentDetails` and to `Sections`, from their protocol.ts. */
export interface Agent {
  id: string;
  name: string;
  /** `local`, or the host that its name, its id and its handles begin with. */
  host: string;
  /** Its machine, or its Herdr, is out of touch, and this row is the last good one. Always set for another machine's agent. */
  stale?: boolean;
  kind: string;
  state: State;
  reason: BlockReason | "error" | "stopped" | null;
  detail: string | null;
  since: string;
  turn: number;
  cwd: string;
  pid: number | null;
  session_id: string | null;
  exit: Exit | null;
  supervision: string | null;
  dialog: Dialog | null;
  /** Null once the agent has no pane. */
  location: Location | null;
  /** The labels of its workspace and tab, kept after its pane has gone. */
  workspace: string;
  tab: string;
  /** The name of the multiplexer server it runs in, or ran in. */
  server: string;
  /** It lives in a server that is not Radar's own. */
  adopted: boolean;
  model: string | null;
  /** Null before its first request. */
  usage?: Usage | null;
  context?: ContextFill | null;
  thinking: string | null;
  subagents: number;
  subagent_ids: string[];
  /** Background commands still running. */
  background: number;
  /** Prompts waiting or going in. */
  queued: number;
  /** `start --all` would bring it back. */
  recoverable: boolean;
  /** Its process was ended at rest. A prompt or an attach resumes it. */
  asleep?: boolean;
  /** It has ended, and its pane is still there with nothing else in it. */
  retained: boolean;
  /** Only in a dashboard, on a row that stands for a place with no agent. */
  vacant?: boolean;
  created_at: string;
}

/** What is too long, too private or too quick to change for every row. */
export interface AgentDetails {
  process: PaneProcess | null;
}

export interface Server {
  name: string;
  socket: string;
  own: boolean;
  /** `absent`: not running. `unavailable`: it could not be read, and `problem` says why. */
  status: "running" | "absent" | "unavailable";
  problem: string | null;
  pid: number | null;
  version: string | null;
}

export interface Workspace {
  id: string;
  name: string;
  server: string;
  cwd: string;
  tabs: number;
  panes: number;
  agents: string[];
}

export interface Pane {
  id: string;
  workspace: string;
  location: Location;
  tab: string;
  cwd: string;
  command: string;
  /** Empty unless its program has set one. */
  title: string;
  pid: number;
  agent: string | null;
  /** With no agent in it: the session whose title it still bears. */
  finished_session: { kind: string; title: string } | null;
  process: PaneProcess | null;
}

export interface Explanation {
  state: State;
  reason: Agent["reason"];
  detail: string | null;
  evidence: Evidence[];
  /** What the witnesses at hand cannot tell. */
  notes: string[];
  /** Whether it can sleep, and why not. */
  sleep?: string | undefined;
  /** When asked for: its screen and all of this as the text of a file, with secrets masked. */
  report?: string;
}

export type DeliveryStatus = "queued" | "accepted" | "observed" | "unconfirmed" | "refused" | "cancelled";

export interface Delivery {
  id: string;
  status: DeliveryStatus;
  reason: string | null;
  /** The reason in a sentence, with the way out. */
  message: string | null;
  agent: string;
  /** The turn that it started or joined. */
  turn: number | null;
  /** It went in during a turn. */
  steered?: boolean;
}

export type { Wait } from "../model/wait.ts";

/** `program`: a client that is under no agent and is not known to be a person's, such as an editor. */
export interface Asker {
  type: "person" | "agent" | "radar" | "program" | "device";
  /** An agent's name at the time, or its kind if Radar does not follow it. For Radar, the job that asked. A paired device's name. */
  name: string | null;
  agent: string | null;
}

export interface Operation {
  id: string;
  method: string;
  /** The name of the agent, workspace or pane acted on. */
  target: string | null;
  state: "pending" | "started" | "completed";
  outcome: "completed" | "refused" | "cancelled" | "unknown" | null;
  message: string | null;
  delivery: Delivery | null;
  /** Null for one that an earlier release recorded. */
  asked_by: Asker | null;
  requested_at: string;
  completed_at: string | null;
}

export interface Attention {
  type: "attention";
  at: string;
  agent: Agent;
  /** Its state as people are shown it: `blocked`, `lost`, `failed` or `done`. */
  status: ShownState;
  /** After a gap in the link to a host: all that came to need the user meanwhile, `agent` first, and that in words. */
  missed?: Agent[];
  summary?: string;
  /** How the settings want a client's terminal to announce it. */
  terminal: "bell" | "osc9" | "osc777" | "none";
}

/** What a snapshot holds beside the agents. A change carries the sections that changed, each whole. */
export interface Sections {
  /** What is wrong with the daemon's settings. */
  problems: string[];
  places: Places;
  /** The last news that was about no one agent. It is to be announced when it comes in a change. */
  notice: Pick<Attention, "at" | "terminal"> & { summary: string };
}

/** What the servers hold beside the agents. */
export interface Places {
  workspaces: (Pick<Workspace, "id" | "name" | "server" | "cwd"> & { adopted: boolean })[];
  panes: (Pick<Pane, "id" | "workspace" | "tab" | "location" | "pid"> & { server: string })[];
}

export interface Snapshot {
  revision: number;
  agents: Agent[];
  servers: Server[];
  sections: Partial<Sections>;
}

/** A subscription starts with a snapshot. A reader that falls behind gets another in place of what it missed. */
export type Push =
  | ({ type: "snapshot" } & Snapshot)
  | {
      type: "changes";
      revision: number;
      changed: Agent[];
      removed: string[];
      servers: Server[];
      sections?: Partial<Sections>;
    }
  | Attention;

export interface Hello {
  protocol: number;
  version: string;
  built_at: number;
  pid: number;
  socket: string;
  state_dir: string;
  /** A service manager owns this daemon, so no client may replace it. */
  supervised: boolean;
  /** What is wrong with its settings. */
  problems: string[];
}

export interface View {
  /** `switched`: a client that was already attached now shows the agent. `attach`: run `argv` on this terminal. */
  how: "switched" | "attach";
  argv: string[];
  /** Pass it to `radar.view.close` once `argv` has ended; if `switched`, to `radar.view.wait`. */
  id: string | null;
}
