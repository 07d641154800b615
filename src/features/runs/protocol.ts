import * as z from "zod/mini";
import { optional } from "zod/mini";
import type { Diff } from "../../model/diff.ts";
import type { State } from "../../model/state.ts";
import { count, env, flag, named, text, timeout, word } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import { NAMES } from "../../protocol/names.ts";
import type { CheckResult, Evidence, Role, Verdict } from "./model/types.ts";

/** A Run's id, or its Target's name where only one Run has that. */
const run = { run: named };
/** The orchestrator's token, which also says which Run is meant. */
const token = { token: word };
const words = text.check(z.minLength(1), z.maxLength(16_384));
const attempt = count(8);

const SESSION_NAMES = { name: true, agent: true, parent: true, problem: "advice" } as const;
const RUN_NAMES = {
  id: true,
  name: true,
  notes: "advice",
  attempts: { draft: { name: true, path: true }, waiting_for: "advice", sessions: SESSION_NAMES },
} as const;
const oneRun = returns<OneRun>({ run: RUN_NAMES });

export const RUN_METHODS = {
  "radar.run.start": act(
    {
      /** The Target's TOML, and the path that it was read from. */
      target: z.string(),
      file: word,
      cwd: word,
      env: optional(env),
      attempts: attempt,
    },
    oneRun,
  ),
  /** Of one machine, the newest first. */
  "radar.run.list": read({ host: optional(word) }, returns<{ runs: RunView[] }>({ runs: RUN_NAMES })),
  "radar.run.get": read(run, oneRun),
  "radar.run.wait": read(
    {
      ...run,
      /** Return as soon as its `progress` is anything else. */
      progress: optional(z.string()),
      timeout_ms: timeout,
    },
    oneRun,
  ),
  "radar.run.diff": read({ ...run, attempt }, returns<{ diffs: (Diff & { attempt: number })[] }>({ diffs: NAMES })),
  "radar.run.cancel": act(run, oneRun),
  "radar.run.accept": act({ ...run, attempt, as_checked: flag, reviewed: flag }, oneRun),
  "radar.run.forget": act(run, oneRun),
  "radar.run.status": read(token, oneRun),
  "radar.run.session": act(
    { ...token, role: z.enum(["coding", "evaluation"]), brief: optional(words) },
    returns<OneRun & { session: SessionView }>({ run: RUN_NAMES, session: SESSION_NAMES }),
  ),
  "radar.run.escalate": act({ ...token, question: words }, oneRun),
  /** It returns as the checks begin. */
  "radar.run.finish": act(
    {
      ...token,
      verdict: optional(z.enum(["pass", "needs-review"])),
      summary: optional(words),
    },
    oneRun,
  ),
};

export type RunState =
  "preparing" | "coding" | "orchestrating" | "evaluating" | "escalated" | "checking" | "stopping" | Verdict;

export interface SessionView {
  role: Role;
  name: string;
  agent: string | null;
  kind: string;
  /** Null before it is launched, and once it is forgotten. */
  state: State | null;
  authorised_by: "user" | "orchestrator";
  /** The orchestrator's agent id. */
  parent: string | null;
  /** The operation of its latest prompt. */
  prompt: string;
  problem: string | null;
  created_at: string;
}

export interface RoundView {
  number: number;
  passed: boolean;
  reason: string | null;
  tree: string;
  at: string;
  results: CheckResult[];
  /** Its changes to what defines a check. Only a round that is otherwise sound has any. */
  redefined: string[];
  /** Null in lists, and for the oldest rounds of a Run with over 4 MiB of it. */
  evidence: Evidence[] | null;
  files: number;
  added: number;
  removed: number;
}

export interface AttemptView {
  number: number;
  kind: string;
  model: string | null;
  state: RunState;
  reason: string | null;
  /** What a person has to do before it can go on. */
  waiting_for: string | null;
  /** Its worktree. Null before it is made, and once it is removed. */
  draft: { name: string; path: string; branch: string } | null;
  sessions: SessionView[];
  /** In lists, only the last. */
  rounds: RoundView[];
}

export interface RunView {
  id: string;
  name: string;
  state: RunState;
  reason: string | null;
  /** Where it stands, in one line. */
  progress: string;
  /** `down`: tmux is not running or cannot be read, and the sessions are as last seen. Null once the Run has ended. */
  runtime: "up" | "down" | null;
  goal: string;
  repository: string;
  base: string | null;
  base_commit: string;
  workspace: string;
  rounds: number;
  checks: { name: string; command: string; timeout_ms: number }[];
  protect: string[];
  /** Names only. */
  variables: string[];
  question: string | null;
  summary: string | null;
  attempts: AttemptView[];
  version: { ref: string; number: number; attempt: number; commit: string; tree: string; accepted_at: string } | null;
  notes: string[];
  created_at: string;
  ended_at: string | null;
}

export interface RunBrief {
  id: string;
  attempts: RunState[];
  /** It changes whenever the Run's view does. */
  revision: string;
}

type OneRun = { run: RunView };

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof RUN_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Null unless a Run launched it. */
    run?: { id: string; name: string; attempt: number; role: Role } | null;
  }
  interface Sections {
    /** Those that go on and the latest that have ended, the newest first. */
    runs: RunView[];
    /** The same Runs, for the machines that follow this one. Absent until there is one. */
    run_briefs: RunBrief[];
    /** Those of other machines. */
    remote_runs: RunBrief[];
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    // biome-ignore format: a list of words
    runs:
      | "already_accepted" | "bad_target" | "checking" | "not_authorised" | "not_passed" | "run_ended" | "run_live"
      | "session_failed" | "stale_evidence" | "too_many_runs";
  }
}
