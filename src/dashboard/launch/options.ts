// How an agent is launched, beside its task, and what is remembered of that for each project.
import { isText, isTexts, saved } from "../saved.ts";

export interface Options {
  kinds: readonly string[];
  /** By kind: one's model or flag would be wrong for another. */
  models: Readonly<Record<string, string>>;
  args: Readonly<Record<string, string>>;
  /** Absolute. */
  directory: string;
  worktree: boolean;
  base: string;
  orchestrator: boolean;
}

export function isOptions(value: unknown): value is Options {
  const { kinds, models, args, directory, worktree, base, orchestrator } = (value ?? {}) as Record<string, unknown>;
  return (
    Array.isArray(kinds) &&
    [kinds, models, args, [directory, base]].every(isTexts) &&
    [worktree, orchestrator].every((flag) => typeof flag === "boolean")
  );
}

export const REMEMBERED = saved("launch options", isOptions);
export const projectKey = (host: string | undefined, root: string): string => `${host ?? "local"} ${root}`;

/** The text of the form, by host. */
export const TASK_DRAFTS = saved("task draft", isText);

export interface LaunchPlace {
  cwd: string;
  /** A workspace or a pane. It holds only while the directory is left as it was. */
  place?: string | undefined;
  host?: string;
  /** That of `host`, from which `~` and relative paths then start. */
  farHome?: string;
  /** Whatever is remembered. */
  worktree?: true;
}
