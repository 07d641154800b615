import { inheritable } from "../../../daemon/lifecycle/launch-plan.ts";
import type { Services } from "../../../daemon/services.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import type { Env } from "../../../system/paths.ts";
import type { Worktrees } from "../../worktrees/api.ts";
import type { LandingService } from "../api.ts";
import type { LandingBook } from "./book.ts";
import type { Checker } from "./checker.ts";

/** What is there before anything has been landed or checked. */
export interface Shared {
  services: Services;
  worktrees: Worktrees;
  book: LandingBook;
  /** By worktree: the work that other features have said is waiting to land. */
  marks: Map<string, { name: string; env?: Env | undefined }>;
  vetoes: Parameters<LandingService["veto"]>[0][];
  claims: Parameters<LandingService["claimNames"]>[0][];
}

export interface Parts extends Shared {
  checker: Checker;
}

/** The caller's variables, or else the login shell's with the caller's `PATH`. The shell is asked once, when needed. */
export function environmentFor(source: string, given: Env | undefined, path: string | null = null): () => Promise<Env> {
  const read = async (): Promise<Env> => ({
    ...inheritable(given ?? (await loginEnvironment(source).catch(() => process.env))),
    ...(path !== null && { PATH: path }),
  });
  return onFirstUse(read);
}
