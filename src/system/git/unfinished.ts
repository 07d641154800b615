// Operations that git has stopped in the middle of. Until one ends, a checkout holds only part of its work.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../files.ts";
import type { Git } from "./git.ts";
import { commitOf, gitFolderOf } from "./repository.ts";

interface Unfinished {
  /** Git's command, such as `rebase`. */
  command: string;
  /** The branch that it will return to, where it has left that for a detached head. */
  ref: string | null;
}

/** What marks each in the git folder. A rebase leaves the marks of its steps too, so it comes first. */
const MARKS = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["sequencer/todo", "cherry-pick"],
  ["BISECT_START", "bisect"],
] as const;

export async function unfinishedIn(git: Git): Promise<Unfinished | null> {
  const folder = gitFolderOf(git.directory);
  if (!folder) return null;
  const read = (name: string): string => readText(join(folder, name))?.trim() ?? "";
  // With this store of refs, two of the marks are no files.
  const inTable = existsSync(join(folder, "reftable"));
  for (const [mark, command] of MARKS) {
    if (!existsSync(join(folder, mark)) && !(inTable && mark.endsWith("_HEAD") && (await commitOf(git, mark))))
      continue;
    if (command === "rebase") return { command, ref: read(`${mark}/head-name`) };
    if (command === "bisect") return { command, ref: `refs/heads/${read(mark)}` };
    return { command: mark === "sequencer/todo" && read(mark).startsWith("revert") ? "revert" : command, ref: null };
  }
  return null;
}

export const wayToEnd = ({ command }: Unfinished): string =>
  command === "bisect" ? 'End it with "git bisect reset"' : `End it with "git ${command} --continue" or "--abort"`;
