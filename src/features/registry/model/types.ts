// What publishers tell the registry, as it is stored. Field names are those of the wire.

/**
 * The source of Radar's own Pi extension, which publishes for other readers of the registry. Radar hears the same
 * agent in more detail through the spool, so this registration decides no state, has no row and contests no pane.
 */
export const OWN_SOURCE = "agent-radar-pi";

export interface Publisher {
  source: string;
  incarnation: string;
  reporting_owner?: string;
}

export interface Writer extends Publisher {
  handle: string;
  generation: number;
  sequence: number;
  retired_at?: string;
}

/** A value, with the writer that published it. It keeps that provenance when the writer is replaced. */
export interface Snapshot<V> extends Publisher {
  handle: string;
  generation: number;
  sequence: number;
  lease_ms: number;
  observed_at?: string;
  receivedAt: number;
  /** Read back from the store. Only a snapshot that this run of the daemon accepted can be fresh. */
  restored: boolean;
  value: V;
}

export interface Channel<V> {
  writer: Writer;
  snapshot?: Snapshot<V>;
}

export interface Execution {
  activity: string;
  waiting_reason?: string;
  last_outcome?: { result: string; detail?: string };
  actions?: string[];
}

export interface Assignment extends Execution {
  role?: string;
  definition?: string;
  run?: string;
  request?: string;
  assignment?: string;
  ask?: string;
  assigned_started_unix_ms?: number;
  awaited?: string[];
}

export interface Facts {
  model?: string;
  provider?: string;
  thinking?: string;
  session_name?: string;
  context_window?: { tokens: number; window: number };
  background_tasks?: { id: string; phase: string }[];
  background_started_unix_ms?: number;
}

export type ChannelName = "execution" | "assignment" | "facts";

export interface Channels {
  execution?: Channel<Execution>;
  assignment?: Channel<Assignment>;
  facts?: Channel<Facts>;
  context?: Channel<{ session: string | null }>;
}

export interface ClaimedLocation {
  backend: string;
  instance?: string;
  workspace?: string;
  tab?: string;
  pane?: string;
}

export interface Claim {
  boot_id: string;
  pid: number;
  start_ticks: number;
}

/** All but its channels is fixed when it is made. */
export interface Registration {
  agent_id: string;
  registeredAt: number;
  /** A hash of the whole request, to tell a repeat from a conflict. */
  digest: string;
  source: string;
  incarnation: string;
  session?: string;
  owner?: string;
  run?: string;
  label?: string;
  location?: ClaimedLocation;
  process?: Claim;
  launch?: { executable: string; argv: string[]; cwd: string; revision: string | number };
  /** The request id of the spawn whose token it showed. */
  spawn?: string;
  channels: Channels;
}

/** The daemon's own record that it started a child for a parent. */
export interface Edge {
  version: 2;
  request_id: string;
  parent: string;
  parent_session_id: string;
  created: "completed" | "refused" | "unknown";
  launched: "completed" | "refused" | "unknown";
  location?: Required<ClaimedLocation>;
  bound?: { source: string; incarnation: string; agent_id: string; bound_at: string };
  exit_observation:
    | { state: "unknown" }
    | { state: "exited"; code: number | null; signal: number | null; observed_at: string };
  recorded_at: string;
}

/** One background task. Times are Unix milliseconds, and what its publisher left out is absent. */
export interface Task {
  id: string;
  state: string;
  command?: string;
  cwd?: string;
  pid?: number;
  started_at?: number;
  last_output_at?: number;
  output_bytes?: number;
  exit_code?: number;
}
