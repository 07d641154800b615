// All that is stored of a backlog.

export const ITEM_STATES = ["queued", "running", "review", "landing", "landed", "failed", "cancelled"] as const;
export type ItemState = (typeof ITEM_STATES)[number];

export const hasEnded = (state: ItemState): boolean =>
  state === "landed" || state === "failed" || state === "cancelled";

/** Only a person's own words may land without a review. */
export type Source = "person" | "agent" | "issue";

/** That have not ended, in one repository. */
export const MAX_ITEMS = 5000;
export const MAX_AFTER = 64;
/** As for a Target's goal. */
export const MAX_TEXT = 16_384;

/** What a landing was asked to do. */
export interface LandingWish {
  key: string;
  into?: string | undefined;
  squash?: boolean | undefined;
  message?: string | undefined;
  pr?: boolean | undefined;
  noVerify?: boolean | undefined;
  tree?: string | undefined;
  revision?: string | undefined;
  reviewed?: boolean | undefined;
  unattended?: boolean | undefined;
}

export interface ItemRecord {
  name: string;
  /** Its repository's shared git folder. */
  common: string;
  text: string;
  after: string[];
  kind: string | null;
  source: Source;
  addedBy: string | null;
  issue: { number: number; url: string } | null;
  /** The lowest starts first. */
  order: number;
  state: ItemState;
  /** When it came to this state. */
  since: number;
  reason: string | null;
  /** Oldest first. An id is stored before its Run is started. */
  runs: string[];
  /** Absent while it is queued. */
  work?: Work | undefined;
  history: { at: number; what: string }[];
  createdAt: number;
}

/** What an item has of its latest Run. */
export interface Work {
  run: string;
  /** That Run has been stored. */
  begun: boolean;
  /** How many rounds it gets each time that it is sent round. */
  rounds: number;
  worktree: string | null;
  /** The tree that passed, and its changes to what defines a check. */
  tree: string | null;
  redefined: string[];
  /** Why its last landing came to nothing. Only a person begins another. */
  setback: string | null;
  /** `id` is null until the queue has taken it. `from` is the state to go back to. */
  landing: { wish: LandingWish; id: string | null; from: ItemState } | null;
  commit: string | null;
  /** How often its agent has been started again. */
  revivals: number;
  /** What is still to be done now that it has ended: to stop its agent, or to clear its worktree away too. */
  owed: "stop" | "clear" | null;
}

/** The figures of one Run. They outlast its item. */
export interface Tally {
  run: string;
  common: string;
  kind: string;
  model: string | null;
  /** Null until it has ended, and if it was cancelled. */
  passed: boolean | null;
  landed: boolean;
  rounds: number;
  workMs: number;
  /** By agent, for those that have had a reply. Null where one has no price. */
  costs: Record<string, number | null>;
  startedAt: number;
}

export interface BacklogRecord {
  common: string;
  root: string;
  name: string;
  started: boolean;
  land: boolean;
  /** The full name of the branch. */
  ref: string | null;
  /** The only one of its starter's variables that is stored. */
  path: string | null;
  /** The budget counts from here. */
  startedAt: number | null;
  /** By Run: what those that were open then had cost already. */
  carried?: Record<string, number>;
  /** The budget that its agents were last given. */
  funded?: number | null | undefined;
  failuresInARow: number;
}

/** Also JSON. Of the Runs that one kind and model ended. The last three are for each landed change. */
export interface Stats {
  kind: string;
  model: string | null;
  runs: number;
  passed: number;
  landed: number;
  /** From 0 to 1. */
  pass_rate: number;
  rounds: number | null;
  time_ms: number | null;
  cost_usd: number | null;
}
