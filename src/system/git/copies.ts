// The files that Radar copied into a worktree. They are often secrets, and the rule that ignores them may not be there.
// The list lies in the worktree's own git folder, so whatever reads the worktree finds it, and it goes with the worktree.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { lstat, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "./git.ts";

const FILE = "radar-copies.json";
/** Shorter content, such as `{}`, is in many files by chance. */
const MIN_TELLING_BYTES = 8;

export interface Copy {
  path: string;
  /** Its id in git, by which it is known under another name. Absent if the content says nothing of where it is from. */
  blob?: string;
  size: number;
}

/** The id that git would give the file, in the hash that `sample` is of. */
async function blobOf(file: string | Buffer, size: number, sample: string): Promise<string> {
  const hash = createHash(sample.length > 40 ? "sha256" : "sha1").update(`blob ${size}\0`);
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

export const knowsCopies = (gitFolder: string): boolean => existsSync(join(gitFolder, FILE));

export async function copiesIn(gitFolder: string | null): Promise<Copy[]> {
  return gitFolder && knowsCopies(gitFolder) ? JSON.parse(await readFile(join(gitFolder, FILE), "utf8")) : [];
}

/** `base` is the commit that the worktree started from. What that holds is no secret. */
export async function recordCopies(git: Git, gitFolder: string, base: string, paths: readonly string[]): Promise<void> {
  const listed = paths.length > 0 ? await git.fields(["ls-tree", "-r", "-z", base]) : [];
  const entries = listed.map((entry) => /^\S+ \S+ (\S+)\t(.*)$/s.exec(entry) ?? []);
  const [blobs, tracked] = [new Set(entries.map((entry) => entry[1])), new Set(entries.map((entry) => entry[2]))];
  const copies: Copy[] = [];
  for (const path of paths.filter((one) => !tracked.has(one))) {
    const file = join(git.directory, path);
    const stat = await lstat(file).catch(() => null);
    if (!stat) continue;
    const blob = stat.isFile() && stat.size >= MIN_TELLING_BYTES && (await blobOf(file, stat.size, base));
    copies.push({ path, size: stat.size, ...(blob && !blobs.has(blob) && { blob }) });
  }
  await writeFile(join(gitFolder, `${FILE}.new`), JSON.stringify(copies), { flush: true });
  await rename(join(gitFolder, `${FILE}.new`), join(gitFolder, FILE));
}

/** A test for whether a file holds just what one of the copies did. It reads only files of the right size. */
export function copyMatcher(copies: readonly Copy[]): (file: Buffer) => Promise<boolean> {
  const bySize = new Map(copies.flatMap(({ size, blob }) => (blob ? [[size, blob] as const] : [])));
  const blobs = new Set(copies.map(({ blob }) => blob));
  return async (file) => {
    const stat = bySize.size > 0 ? await lstat(file).catch(() => null) : null;
    const sample = stat?.isFile() && bySize.get(stat.size);
    return !!stat && !!sample && blobs.has(await blobOf(file, stat.size, sample).catch(() => ""));
  };
}

async function copiesListed(git: Git, copies: readonly Copy[], args: readonly string[]): Promise<string[]> {
  if (copies.length === 0) return [];
  const [paths, blobs] = [new Set(copies.map(({ path }) => path)), new Set(copies.map(({ blob }) => blob))];
  const fields = await git.fields(args);
  const found = new Set<string>();
  for (let at = 0; at < fields.length; at++) {
    // ":MODE MODE OLD NEW LETTER", with a colon, a mode and an id more for each further parent, and then the path.
    const blob = /^\s*:.* (\w+) \w+$/.exec(fields[at] ?? "")?.[1];
    if (blob === undefined) continue;
    const path = fields[++at] ?? "";
    if (/[^0]/.test(blob) && (paths.has(path) || blobs.has(blob))) found.add(path);
  }
  return [...found];
}

const RAW = ["--raw", "-z", "--no-abbrev", "--no-renames"];

/** The copies, by name or by content, that `to` adds or changes. */
export const copiesBetween = (git: Git, copies: readonly Copy[], from: string, to: string): Promise<string[]> =>
  copiesListed(git, copies, ["diff-tree", "-r", ...RAW, from, to]);

/** The same for each commit on the way, since a file that a later commit deletes is still in the history. */
export const copiesCommitted = (git: Git, copies: readonly Copy[], from: string, to: string): Promise<string[]> =>
  copiesListed(git, copies, ["log", "--no-show-signature", "--format=", "--root", "-c", ...RAW, to, `^${from}`, "--"]);
