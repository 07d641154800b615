// A landing that goes through a pull request. These shapes are also JSON: add keys, never change one.

/** Anyone may have written it, so it reaches an agent only when a person sends it. */
export interface PullComment {
  /** It changes with the text, so that what is sent is what was read. */
  id: string;
  author: string;
  path: string | null;
  line: number | null;
  text: string;
  /** A person has sent it to the agent. */
  sent: boolean;
}

export interface PullRequest {
  remote: string;
  /** Null until it is open. */
  url: string | null;
  /** The commit that was last seen to be pushed, and the one on its way. */
  pushed: string | null;
  pushing: string | null;
  /** Null while it has no checks, or they have not been read. */
  ci: "pending" | "passing" | "failing" | null;
  /** Words that follow "waits for". */
  waiting_for: string;
  comments: PullComment[];
}

export interface PullJob {
  name: string;
  /** The worktree's folder, and the checkout that it was made from. */
  path: string;
  source: string;
  /** Short names: the worktree's branch, which is pushed under the same name, and the one to land on. */
  branch: string;
  target: string;
  /** What has passed the checks. Only this is pushed. */
  commit: string;
  /** As last saved. */
  saved: PullRequest | null;
  /** The `keys` of every `back` so far. */
  sent: readonly string[];
}

export type PullEnd =
  /** `commit` is on the remote's branch, which has just been fetched into the ref `tracking`. */
  | { state: "landed"; commit: string; tracking: string }
  | { state: "failed" | "cancelled"; reason: string }
  /** For the agent. `byPerson`: they are comments that a person sent, which use up no round. */
  | { state: "back"; reason: string; prompt: string; keys: string[]; byPerson: boolean };
