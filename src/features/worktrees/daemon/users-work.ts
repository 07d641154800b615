// The user's uncommitted work in the checkout that a merge would change.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../model/values.ts";
import type { Git } from "../../../system/git/git.ts";
import { pathsOf, readStatus } from "../../../system/git/status.ts";

const upwards = (path: string): string[] =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));

/** Up to this many paths, it is quicker to ask git about them than about every file. */
const MAX_NAMED_PATHS = 50;

/** What is uncommitted in the target's checkout, as far as a change to these paths could touch it. */
export async function usersWork(
  git: Git | null,
  changed: string[],
): Promise<{ dirty: string[]; unresolved: string[] }> {
  if (!git) return { dirty: [], unresolved: [] };
  const isFolder = (path: string): unknown => attempt(() => lstatSync(join(git.directory, path)).isDirectory());
  // A name that is not UTF-8 cannot be given as an argument.
  const isNamed = changed.length <= MAX_NAMED_PATHS && !changed.some((path) => path.includes("\ufffd"));
  const among = isNamed ? changed.map((path) => upwards(path).find((above) => !isFolder(above)) ?? path) : [];
  const [{ dirty, withheld }, unmerged] = await Promise.all([
    readStatus(git, among),
    git.fields(["ls-files", "-z", "--unmerged"]),
  ]);
  const unresolved = new Set(unmerged.map((entry) => entry.slice(entry.indexOf("\t") + 1)));
  return { dirty: pathsOf([...dirty, ...withheld]), unresolved: [...unresolved] };
}

/** `a` is in the way of `a/b`, and `a/b` of `a`. */
export function inTheWay(dirty: readonly string[], changed: readonly string[]): string[] {
  const [files, folders] = [new Set(changed), new Set(changed.flatMap(upwards))];
  return dirty.filter((path) => folders.has(path) || upwards(path).some((above) => files.has(above)));
}
