// What differs between two trees.

import type { ChangedFile } from "../../model/diff.ts";
import type { Git } from "./git.ts";

const CHANGES: Record<string, ChangedFile["change"]> = { A: "added", D: "deleted", R: "renamed" };
export const COMPARE = [
  "diff-tree",
  "-r",
  "--find-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=none",
];

/** From `--raw --numstat -z`: every file's raw entry, then every file's counts, in the same order. */
function parseChanges(fields: readonly string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  let at = 0;
  while (fields[at]?.startsWith(":")) {
    const change = CHANGES[fields[at++]?.split(" ")[4]?.[0] ?? ""] ?? "modified";
    const old_path = change === "renamed" ? (fields[at++] ?? "") : null;
    files.push({ path: fields[at++] ?? "", old_path, change, added: null, removed: null });
  }
  for (const file of files) {
    const [added, removed] = (fields[at] ?? "").split("\t");
    if (added !== "-") Object.assign(file, { added: Number(added), removed: Number(removed) });
    at += file.old_path === null ? 1 : 3;
  }
  return files;
}

export async function changesBetween(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  return from === to ? [] : parseChanges(await git.fields([...COMPARE, "--raw", "--numstat", "-z", from, to]));
}

export function pathsBetween(git: Git, from: string, to: string): Promise<string[]> {
  return git.fields(["diff-tree", "-r", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", from, to]);
}

/** Cut at a line's end, so that it takes at most `maxBytes` as JSON. */
export function fitPatch(whole: string, maxBytes: number): string {
  let patch = whole;
  while (Buffer.byteLength(JSON.stringify(patch)) > maxBytes) patch = patch.slice(0, Math.floor(patch.length * 0.8));
  return patch.slice(0, patch.lastIndexOf("\n") + 1);
}

export async function patchBetween(
  git: Git,
  from: string,
  to: string,
  maxBytes: number,
): Promise<{ patch: string; truncated: boolean }> {
  const { stdout, cut } = await git.run([...COMPARE, "--patch", from, to], { maxBytes });
  const whole = stdout.toString();
  const patch = fitPatch(whole, maxBytes);
  return { patch, truncated: cut || patch !== whole };
}

/** A pattern as people write it: `test/`, `*.lock` in any folder, or with `**`. Git reads those in two different modes. */
export function pathspecs(patterns: readonly string[]): string[] {
  return patterns
    .map((pattern) => pattern.replace(/^\.?\//, ""))
    .flatMap((pattern) => [`:(top)${pattern}`, `:(top,glob)${pattern}`]);
}

/** The paths that differ and match a pattern. A rename counts as both its names. */
export async function changedAmong(git: Git, from: string, to: string, patterns: readonly string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  return git.fields(["diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to, "--", ...pathspecs(patterns)]);
}
