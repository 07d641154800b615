// Whether two checkouts have changed the same files, and whether git could merge them all the same.
import { Git } from "../../../system/git/git.ts";
import { Scratch, tryMerge } from "../../../system/git/scratch.ts";
import type { Survey } from "./survey.ts";

export interface Overlap {
  /** Those in conflict come first. */
  files: string[];
  conflict: boolean | null;
  conflicts: string[];
}

const touched = ({ files }: Survey): string[] =>
  files.flatMap(({ path, old_path }) => (old_path === null ? path : [path, old_path]));

export async function overlapOf(one: Survey, other: Survey, scratches: string): Promise<Overlap | null> {
  const [ours, theirs] = [new Set(touched(one)), new Set(touched(other))];
  const files = [...ours].filter((path) => theirs.has(path));
  if (files.length === 0) return null;
  const trial = await Scratch.during(scratches, (scratch) =>
    tryMerge(scratch.over(Git.at(one.directory), one.common, [one.scratch, other.scratch]), one.commit, other.commit),
  ).catch(() => null);
  // A conflict in a file that only one of them touched is with the base. One that was renamed is reported by its new name.
  const renamed = [...one.files, ...other.files].filter(
    ({ old_path }) => old_path !== null && ours.has(old_path) && theirs.has(old_path),
  );
  const shared = new Set([...files, ...renamed.map(({ path }) => path)]);
  const conflicts = trial?.conflicts.filter((path) => shared.has(path)) ?? [];
  const unread = !trial || [...one.skipped, ...other.skipped].some((path) => shared.has(path));
  return {
    files: [...new Set([...conflicts, ...files])],
    conflict: conflicts.length > 0 ? true : unread ? null : false,
    conflicts,
  };
}
