// A review of a checkout's changes. These shapes are also JSON: add keys, never change one.
import type { ChangedFile } from "../../../model/diff.ts";
import type { ReviewComment } from "./types.ts";

export interface ReviewFile extends ChangedFile {
  /** It changes whenever the file's diff does. */
  version: string;
  viewed: boolean;
  /** It has changed since it was last reviewed. False for one that never was. */
  updated: boolean;
}

export interface KeptComment extends ReviewComment {
  id: string;
  /** `queued`: its prompt waits for the agent. `unconfirmed`: that went in, and nothing showed that it arrived. */
  state: "unsent" | "queued" | "unconfirmed";
}

export interface Review {
  name: string;
  root: string;
  /** A branch, or else a commit. */
  base: string;
  /** As in a row's `git`. */
  revision: string;
  /** The files are compared with how they were when last reviewed, and not with the base. */
  since: boolean;
  files: ReviewFile[];
  /** How many more have changed than are listed. */
  unlisted: number;
  left_out: string[];
  /** Where their lines are now. */
  comments: KeptComment[];
}

export interface FilePatch {
  path: string;
  version: string;
  patch: string;
  truncated: boolean;
}

/** In the row of each agent in the checkout. `revision` changes whenever a mark or a comment does. */
export interface ReviewFacts {
  unsent: number;
  revision: number;
}

export const MAX_COMMENTS = 500;
