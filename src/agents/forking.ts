// How a kind copies a conversation. The agent's own program makes the copy, without a pane and without its model, or
// else the kind writes it. The copy is then resumed like any conversation. So no start, first or later, has a flag that forks.

import type { Env } from "../system/paths.ts";

export interface Copying {
  source: { id: string; path: string };
  /** Where the copy is to work, and where `run` runs. */
  cwd: string;
  env: Env;
  /** Those that the copy will be started with. */
  args: readonly string[];
  /** For a kind that names the copy. */
  title: string;
  /** A private folder, which is removed afterwards. */
  folder: string;
  /** Runs the agent's program with no input, and returns the file that holds its output. Throws if it fails. */
  run(args: readonly string[], variables?: Record<string, string>): Promise<string>;
}

export interface Forking {
  /** Returns the copy's id. */
  copy(copying: Copying): Promise<string>;
  /** Deletes a copy that is of no use, where the agent has a command for that. */
  discard?(id: string, copying: Copying): Promise<unknown>;
  /** Lasting arguments, less those that would take it to another directory. */
  staying?(args: readonly string[]): string[];
}
