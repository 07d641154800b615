// Trees of uncommitted work, and trial merges, made with an index and an object store of Radar's own.
import { mkdirSync, mkdtempSync } from "node:fs";
import { lstat, rm } from "node:fs/promises";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { copiesIn } from "./copies.ts";
import { type Git, gitFailure, SLOW } from "./git.ts";
import { AS_RADAR, gitFolderOf } from "./repository.ts";
import { type DirtyFile, readStatus } from "./status.ts";

const MAX_FILE_BYTES = 8 << 20;
const MAX_TOTAL_BYTES = 128 << 20;
const MAX_FILES = 5000;
const NUL = Buffer.alloc(1);
/** With the date fixed too, the same work always gives the same commit. */
const TIMELESS = { ...AS_RADAR, GIT_AUTHOR_DATE: "@1000000000 +0000", GIT_COMMITTER_DATE: "@1000000000 +0000" };

interface Sizing {
  taken: DirtyFile[];
  /** Too large or too many to read at every look, or repositories of their own. */
  skipped: string[];
  /** It changes when any of the files does. */
  stamp: string;
}

export async function sizeUp(root: string, dirty: readonly DirtyFile[]): Promise<Sizing> {
  const trackedFirst = dirty.toSorted((a, b) => Number(a.how === "untracked") - Number(b.how === "untracked"));
  const read = trackedFirst.slice(0, MAX_FILES);
  const stats = await Promise.all(
    read.map(({ bytes }) => lstat(Buffer.concat([Buffer.from(`${root}/`), bytes])).catch(() => null)),
  );
  const sizing: Sizing = {
    taken: [],
    skipped: trackedFirst.slice(MAX_FILES).map(({ path }) => path),
    stamp: `${dirty.length}`,
  };
  let total = 0;
  for (const [index, file] of read.entries()) {
    const { size = 0, ctimeMs = 0 } = stats[index] ?? {};
    // A submodule's folder does not change when its commit does.
    sizing.stamp += `\0${file.how} ${size} ${stats[index]?.isDirectory() ? Date.now() : ctimeMs} ${file.path}`;
    if (size > MAX_FILE_BYTES || total + size > MAX_TOTAL_BYTES || file.path.endsWith("/"))
      sizing.skipped.push(file.path);
    else {
      total += size;
      sizing.taken.push(file);
    }
  }
  return sizing;
}

const namesOf = (files: readonly DirtyFile[], prefix = ""): Buffer =>
  Buffer.concat(files.flatMap(({ bytes }) => [Buffer.from(prefix), bytes, NUL]));
const FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Puts these files in git's index as they now are, and no others. */
export async function stage(git: Git, files: readonly DirtyFile[]): Promise<void> {
  for (const [flags, deleted] of [
    [["--force-remove"], true],
    [["--add", "--remove", "--replace"], false],
  ] as const) {
    const input = namesOf(files.filter(({ how }) => (how === "deleted") === deleted));
    if (input.length > 0) await git.run(["update-index", ...flags, "-z", "--stdin"], { ...SLOW, input });
  }
}

export async function unstage(git: Git, files: readonly DirtyFile[]): Promise<void> {
  const input = namesOf(
    files.filter(({ how }) => how !== "untracked"),
    ":(literal)",
  );
  if (input.length > 0) await git.run(["reset", "--quiet", ...FROM_INPUT], { input });
}

export class Scratch {
  readonly folder: string;

  constructor(parent: string) {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    this.folder = mkdtempSync(join(parent, "git-"));
  }

  static async during<T>(parent: string, work: (scratch: Scratch) => Promise<T>): Promise<T> {
    const scratch = new Scratch(parent);
    return work(scratch).finally(() => scratch.discard());
  }

  /** Git that reads the repository's objects and those of `others`, and writes only here. */
  over(git: Git, common: string, others: readonly (Pick<Scratch, "folder"> | null)[] = []): Git {
    const stores = [join(common, "objects"), ...others.flatMap((other) => other?.folder ?? [])];
    const quoted = stores.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`);
    return git.quiet().with({ GIT_OBJECT_DIRECTORY: this.folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(":") });
  }

  /** The tree of `head` with these files as they now are. It reads no others. */
  async treeWith(git: Git, head: string, files: readonly DirtyFile[]): Promise<string> {
    const indexed = git.with({ GIT_INDEX_FILE: join(this.folder, "index") });
    await indexed.run(["read-tree", head]);
    await stage(indexed, files);
    return indexed.text(["write-tree"]);
  }

  /**
   * The tree of all that the checkout holds and does not ignore, but for what Radar copied in. Every file is read,
   * whatever its index claims.
   */
  async wholeTree(git: Git): Promise<string> {
    const indexed = git.with({ GIT_INDEX_FILE: join(this.folder, "index") });
    // The checkout's index says only which files are tracked, since those may match an ignore rule.
    await indexed.run(["update-index", "-z", "--index-info"], {
      input: (await git.run(["ls-files", "-z", "--stage"])).stdout,
    });
    // What a sparse checkout leaves out is absent and not deleted. What was written out there is work all the same.
    if ((await git.ask(["config", "--type=bool", "core.sparseCheckout"])) === "true") {
      const entries = await git.fields(["ls-files", "-z", "-t"], "latin1");
      const absent = entries.flatMap((entry) => (entry.startsWith("S ") ? `${entry.slice(2)}\0` : []));
      await indexed.run(["update-index", "--skip-worktree", "-z", "--stdin"], {
        input: Buffer.from(absent.join(""), "latin1"),
      });
    }
    const copies = await copiesIn(gitFolderOf(git.directory));
    const withheld = copies.length > 0 ? (await readStatus(git)).withheld : [];
    const untracked = withheld.filter(({ how }) => how === "untracked");
    await indexed.run(["add", "--all", "--sparse", ...FROM_INPUT], {
      ...SLOW,
      input: namesOf(untracked, ":(exclude,literal)"),
    });
    await unstage(indexed, withheld);
    // The agent may have committed one.
    if (copies.length > 0)
      await indexed.run(["update-index", "--force-remove", "-z", "--stdin"], {
        input: copies.map(({ path }) => `${path}\0`).join(""),
      });
    return indexed.text(["write-tree"]);
  }

  /** Tracked files with edits that `skip-worktree` or `assume-unchanged` hides from git. */
  async hiddenEdits(git: Git): Promise<string[]> {
    const entries = await git.fields(["ls-files", "-z", "-v", "--stage"], "latin1");
    const hidden = entries.flatMap((entry) => (/^[Sa-z] /.test(entry) ? `${entry.slice(2)}\0` : []));
    if (hidden.length === 0) return [];
    const indexed = git.with({ GIT_INDEX_FILE: join(mkdtempSync(join(this.folder, "hidden-")), "index") });
    await indexed.run(["update-index", "-z", "--index-info"], { input: Buffer.from(hidden.join(""), "latin1") });
    await indexed.try(["update-index", "-q", "--refresh"], SLOW);
    return indexed.fields(["diff-files", "--name-only", "--diff-filter=d", "-z"]);
  }

  discard(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true, maxRetries: 20, retryDelay: 100 });
  }
}

/** A commit that only stands in for a tree, where git wants a history. */
export function standIn(git: Git, tree: string, parents: readonly string[]): Promise<string> {
  return git.with(TIMELESS).text(["commit-tree", "-m", "-", ...parents.flatMap((parent) => ["-p", parent]), tree]);
}

interface TrialMerge {
  tree: string;
  conflicts: string[];
}

/** Merges two commits without touching a checkout, an index or a ref. */
export async function tryMerge(git: Git, ours: string, theirs: string): Promise<TrialMerge> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const reply = await git.try(args);
  if (reply.status === 129) throw new RadarError("old_git", "Trying a merge needs git 2.38 or later. Upgrade git.");
  const [tree, ...paths] = reply.stdout.toString().split("\0");
  if (reply.status > 1 || !tree) throw gitFailure(args, reply);
  const conflicts = paths.filter(Boolean);
  // A conflict over a renamed folder lists no file.
  return { tree, conflicts: reply.status === 1 && conflicts.length === 0 ? ["(a renamed folder)"] : conflicts };
}
