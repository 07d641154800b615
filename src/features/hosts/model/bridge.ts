// What one daemon and `radar bridge` on another machine say to each other: JSON lines over one command's stdio.

import type { Sender } from "../../../protocol/request.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { HostProblem } from "../protocol.ts";

/** It grows only when the two ends can no longer understand each other. */
export const BRIDGE_REVISION = 1;

/** The sections of a snapshot that follow a host's rows to the machines that list it. */
export const SHARED_SECTIONS = ["quotas", "vacant_worktrees", "backlogs", "run_briefs"] as const;
/** Those that changed. Whoever takes one checks it. */
export type SharedSections = Partial<Record<(typeof SHARED_SECTIONS)[number], unknown>>;

/** The bridge's first line. Whatever a login shell printed before it is skipped. */
export interface Greeting {
  type: "radar-bridge";
  revision: number;
  version: string;
  user: string;
  hostname: string;
  home: string;
  /** The sections that it sends. An older Radar says nothing, and takes no workers either. */
  shares?: readonly string[];
}

/** A channel stands for one client here, and is a connection of its own there. */
export type ToBridge =
  /** `start`: even a daemon that its user stopped. */
  | { type: "follow"; start: boolean }
  | { type: "request"; channel: number; id: string; method: string; params: object; from?: Sender }
  | { type: "close"; channel: number }
  | { type: "ping" };

export type FromBridge =
  | Greeting
  | { type: "snapshot"; agents: Agent[]; pid: number; state_dir: string }
  | { type: "changes"; changed: Agent[]; removed: string[] }
  | { type: "attention"; id: string }
  | { type: "sections"; sections: SharedSections }
  /** Its daemon is away. A snapshot says that it is back. */
  | { type: "down"; problem: HostProblem }
  | { type: "reply"; channel: number; id: string; result?: object; error?: HostProblem }
  | { type: "pong" };
