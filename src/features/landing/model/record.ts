// All that is stored of a landing.
import type { Turn } from "../../../model/turn.ts";
import type { Landing } from "./types.ts";

/** A result that has passed the checks. */
export interface Candidate {
  commit: string;
  tree: string;
  /** The target's commit that it was made from. */
  tip: string;
  /** The work's own last commit. */
  head: string;
}

export interface LandingRecord {
  shown: Landing;
  common: string;
  /** The target's full name. Null for one that was refused before that was known. */
  ref: string | null;
  asked: { squash: boolean; pr: boolean; noVerify: boolean; unattended: boolean; message: string | undefined };
  /** The only one of the caller's variables that is stored, so that checks find the same programs after a reboot. */
  path: string | null;
  /** The tree of the work that is to land. */
  tree: string | null;
  /** The tree whose changes to the checks a person has read. */
  reviewed: string | null;
  /** Stored before the branch moves, so that the next daemon can tell whether it did. */
  candidate: Candidate | null;
  /** What its agent was last sent. */
  turn: Turn | null;
  /** The keys of what has gone back to the agent from its pull request. */
  sent: string[];
  /** By agent: its count of turns when this failed. Its row shows the failure until the next. */
  failedAtTurn: Record<string, number>;
}

/** Why a landing cannot go on as it is. With a `prompt`, its agent may be able to fix that. */
export interface Setback {
  code: string;
  reason: string;
  prompt?: string | undefined;
}

export const MAX_RETURNS = 3;
