// All that is stored of a Run.
import type { AgentSpec } from "../../../model/agent-spec.ts";
import type { Check, CheckResult } from "../../../model/checks.ts";
import type { TurnPrompt } from "../../../model/turn.ts";

export type { AgentSpec } from "../../../model/agent-spec.ts";
export type { Check, CheckResult, Evidence } from "../../../model/checks.ts";

/** A Target as it read when its Run began. */
export interface Target {
  name: string;
  goal: string;
  /** Attempts take these in turn. */
  agents: AgentSpec[];
  orchestrator: AgentSpec | null;
  evaluator: AgentSpec | null;
  variables: Record<string, string>;
  checks: Check[];
  protect: string[];
  rounds: number;
  attempts: number;
  timeoutMs: number | null;
  graceMs: number | null;
  /** In dollars, for all its agents together. */
  budget?: number | undefined;
  repository: string | null;
  base: string | null;
  workspace: string | null;
  /** Who has the work when its agent meets a usage limit: the first of these that has quota. */
  standIns?: AgentSpec[];
  /** Set if another feature started it. That one tells the user how it ends, and shares `budget` among its Runs. */
  owner?: { id: string; name: string };
}

export type Role = "orchestrator" | "coding" | "evaluation";

export interface Session {
  role: Role;
  spec: AgentSpec;
  name: string;
  /** Set as the agent is stored, before it has a pane. No other agent is ever the Run's. */
  agent: string | null;
  launched: boolean;
  /** The orchestrator's agent id, or null for whoever started the Run. */
  authorisedBy: string | null;
  prompt: TurnPrompt;
  /** Why it is of no more use. */
  problem: string | null;
  createdAt: number;
}

export interface Clean {
  /** What the Draft holds outside its tree. */
  outside: string[];
  /** The project has a set-up command that the user trusts. */
  hasSetup: boolean;
  setupFailure: string | null;
}

/** One execution of the criteria. */
export interface Round {
  number: number;
  at: number;
  /** The Draft's head, and the tree of all that the Draft held. */
  head: string;
  tree: string;
  results: CheckResult[];
  /** Protected paths that differ from the base. */
  violated: string[];
  /** Paths at which the checks did not see `tree`: they changed meanwhile, or lie inside a submodule. */
  unsettled: string[];
  /** The error that ended the agent's turn. No check was run. */
  error?: string | undefined;
  /** The agent has changed nothing, whatever the set-up and the checks have written. */
  unchanged?: boolean;
  /** The checks passed in the Draft, and `results` are those of a clean checkout. */
  clean?: Clean | undefined;
  /** Changes to what defines a check, each as a path and what of it. Looked for once all else has passed. */
  redefined?: string[];
  files: number;
  added: number;
  removed: number;
}

export type Verdict = "passed" | "failed" | "needs_review" | "cancelled";

export interface Attempt {
  number: number;
  spec: AgentSpec;
  phase: "preparing" | "working" | "checking" | Verdict;
  reason: string | null;
  draft: { path: string; branch: string } | null;
  sessions: Session[];
  rounds: Round[];
  /** The Draft's tree with no work in it: the base, and what the set-up and the checks have written. */
  idleTree?: string;
  /** Whether the Draft was that tree as the present checks began, before they wrote anything. */
  wasIdle?: boolean | undefined;
  /** The work is to go to this agent, once the one at its limit has been stopped. */
  handingTo?: AgentSpec | undefined;
  /** Its first agent's count of turns as the last checks began. */
  checkedTurn?: number | undefined;
  /** It is to end so, once its sessions have been stopped. */
  ending: { phase: Verdict; reason: string } | null;
}

export interface Version {
  ref: string;
  number: number;
  attempt: number;
  /** The tag object that holds the evidence. */
  tag: string;
  commit: string;
  tree: string;
  at: number;
  /** False between storing it and making its ref. */
  published: boolean;
}

export interface RunRecord {
  id: string;
  target: Target;
  repository: { common: string; name: string; root: string; bare: boolean };
  base: { commit: string; ref: string | null };
  /** The only one of the caller's variables that is stored, so that checks find the same programs after a reboot. */
  path: string | null;
  variableNames: string[];
  attempts: Attempt[];
  /** Of the orchestrator's token. Null once the Run has ended. */
  tokenDigest: string | null;
  /** What the orchestrator asks of a person, and what it said when it asked to finish. */
  question: string | null;
  summary: string | null;
  cancelled: boolean;
  verdict: Verdict | null;
  version: Version | null;
  notes: string[];
  createdAt: number;
  /** When it was last given more rounds. Its timeout counts from then. */
  reopenedAt?: number;
  endedAt: number | null;
}
