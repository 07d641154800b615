// What a worktree holds that no commit does: ignored files, hidden edits, and repositories inside it.
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { type Worth, worthOf } from "../../model/ignored-files.ts";
import { isDirectory, listFolder } from "../files.ts";
import type { Git } from "./git.ts";
import { gitFolderOf, hasCheckout } from "./repository.ts";
import type { Scratch } from "./scratch.ts";
import { ignoredIn, readStatus } from "./status.ts";

/** A path with one character for each byte, since names need not be UTF-8. */
export type RawPath = string;
export const fileAt = (root: string, raw: RawPath): Buffer =>
  Buffer.concat([Buffer.from(`${root}/`), Buffer.from(raw, "latin1")]);
export const readable = (raw: RawPath): string => Buffer.from(raw, "latin1").toString();
const rawOf = (path: string): RawPath => Buffer.from(path).toString("latin1");

export interface Leftovers {
  /** Ignored files and folders that nothing is known to give back. */
  own: RawPath[];
  /** Folders named as build output is. Some of `own` may lie in them. */
  output: RawPath[];
  hiddenEdits: string[];
  /** Submodules with commits that no remote has. */
  submodules: string[];
  /** Repositories in ignored folders, with work that no remote has. */
  repositories: string[];
}

async function digestOf(file: string | Buffer): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

/** Whether two files hold the same, or two links lead to the same. */
export async function isSameFile(one: string | Buffer, other: string | Buffer): Promise<boolean> {
  try {
    const [a, b] = await Promise.all([lstat(one), lstat(other)]);
    if (a.isSymbolicLink() && b.isSymbolicLink()) return (await readlink(one)) === (await readlink(other));
    return a.isFile() && b.isFile() && a.size === b.size && (await digestOf(one)) === (await digestOf(other));
  } catch {
    return false;
  }
}

/** Whether the repository in this git folder has commits, stashes included, that no remote is known to have. */
async function hasUnpushed(outer: Git, folder: string): Promise<boolean> {
  // Its settings may name a checkout that is gone.
  const git = outer.in(folder).with({ GIT_DIR: folder, GIT_WORK_TREE: folder });
  if (await git.text(["rev-list", "-1", "--all", "--not", "--remotes", "--tags"])) return true;
  // A tag on no remote branch may have been fetched. Not if its commit was made here, or there is no remote.
  const tagged = await git.text(["rev-list", "--all", "--not", "--remotes"]);
  if (tagged === "") return false;
  const log = await git.text(["log", "--no-show-signature", "--walk-reflogs", "--all", "--format=%H %gs"]);
  const made = [...log.matchAll(/^(\w+) (?!clone|checkout|fetch|pull|reset|branch|$)/gm)];
  return made.some(([, commit = ""]) => tagged.includes(commit)) || (await git.text(["remote"])) === "";
}

/** The git folders of a worktree's submodules. They stay after `git submodule deinit` or `git rm`, and go with it. */
function modulesIn(folder: string): string[] {
  if (existsSync(join(folder, "HEAD")) && isDirectory(join(folder, "objects")))
    return [folder, ...modulesIn(join(folder, "modules"))];
  return isDirectory(folder) ? listFolder(folder).flatMap((name) => modulesIn(join(folder, name))) : [];
}

class Search {
  readonly found: Leftovers = { own: [], output: [], hiddenEdits: [], submodules: [], repositories: [] };
  readonly seenModules = new Set<string>();

  constructor(
    private readonly git: Git,
    private readonly source: string,
    private readonly scratch: Scratch,
  ) {}

  /** `prefix` is empty for the worktree, and for a submodule its path and a slash. */
  async checkout(prefix: string): Promise<void> {
    const git = this.git.in(join(this.git.directory, prefix));
    const withheld = (await readStatus(git)).withheld.map(({ bytes }) => bytes);
    const loose = [...(await ignoredIn(git)), ...withheld].map((bytes) => bytes.toString("latin1"));
    const tracked = await git.fields(["ls-files", "-z", "--stage"], "latin1");
    this.found.hiddenEdits.push(...(await this.scratch.hiddenEdits(git)).map((path) => prefix + path));
    for (const entry of tracked.filter((one) => one.startsWith("160000 "))) {
      const raw = entry.slice(entry.indexOf("\t") + 1);
      const path = prefix + readable(raw);
      const folder = gitFolderOf(join(this.git.directory, path));
      // Git does not look into a submodule that is not checked out.
      if (!folder) loose.push(raw);
      else if (!this.seenModules.has(folder)) {
        this.seenModules.add(folder);
        if (await hasUnpushed(git, folder)) this.found.submodules.push(path);
        await this.checkout(`${path}/`);
      }
    }
    for (const raw of new Set(loose)) {
      const path = rawOf(prefix) + raw;
      const stat = await lstat(fileAt(this.git.directory, path)).catch(() => null);
      // A rule such as `node_modules/*` ignores what is in a folder, and not the folder.
      const around = path
        .split("/")
        .slice(0, -1)
        .reduce<Worth>((worth, name) => worthOf(name, [], worth), "own");
      const outer = around === "disposable" ? around : "own";
      if (stat) this.found.own = this.found.own.concat((await this.visit(path, stat, outer)).own);
    }
  }

  /** `whole`: all of it is to be kept, so it can be moved in one piece. */
  private async visit(
    path: RawPath,
    type: { isDirectory(): boolean; isFile(): boolean },
    around: Worth,
  ): Promise<{ own: RawPath[]; whole: boolean }> {
    const file = fileAt(this.git.directory, path);
    if (!type.isDirectory()) {
      const wanted = type.isFile() && worthOf(basename(path), null, around) === "own";
      const own = wanted && !(await isSameFile(file, fileAt(this.source, path)));
      return { own: own ? [path] : [], whole: own || !type.isFile() };
    }
    const entries = await readdir(file, { withFileTypes: true, encoding: "latin1" }).catch(() => null);
    if (!entries) return { own: [path], whole: true };
    const names = entries.map(({ name }) => name);
    const worth = worthOf(basename(path), names, around);
    const isBare = ["HEAD", "objects", "refs"].every((name) => names.includes(name));
    if (names.includes(".git") || isBare) {
      const holdsWork = await this.holdsWork(join(this.git.directory, readable(path)));
      if (holdsWork) this.found.repositories.push(readable(path));
      if (holdsWork || worth === "own") return { own: [path], whole: true };
    }
    if (worth === "output" && around === "own") this.found.output.push(path);
    const results = [];
    for (const entry of entries) {
      if (entry.name === ".git" || (worth === "disposable" && !entry.isDirectory())) continue;
      results.push(await this.visit(`${path}/${entry.name}`, entry, worth));
    }
    const own = results.flatMap((result) => result.own);
    const whole = worth === "own" && results.every((result) => result.whole);
    return { own: whole && own.length > 0 ? [path] : own, whole };
  }

  private async holdsWork(root: string): Promise<boolean> {
    try {
      // A linked worktree's branches are safe in its repository, but moving it would cut it off from that.
      if (hasCheckout(root) && existsSync(join(gitFolderOf(root) ?? root, "commondir"))) return true;
      if (await hasUnpushed(this.git, gitFolderOf(root) ?? root)) return true;
      return hasCheckout(root) && (await readStatus(this.git.in(root))).dirty.length > 0;
    } catch {
      // Git cannot read it, as with the empty `.git` that some tools put in their caches.
      return isDirectory(join(root, ".git", "objects"));
    }
  }
}

/** `git` is in the worktree, which may have been deleted. `source` is the checkout that holds the originals of copies. */
export async function leftoversIn(
  git: Git,
  gitFolder: string | null,
  source: string,
  scratch: Scratch,
): Promise<Leftovers> {
  const search = new Search(git, source, scratch);
  if (hasCheckout(git.directory)) await search.checkout("");
  const modules = gitFolder && join(gitFolder, "modules");
  for (const folder of modules ? modulesIn(modules) : []) {
    if (!search.seenModules.has(folder) && (await hasUnpushed(git, folder)))
      search.found.submodules.push(relative(modules as string, folder));
  }
  return search.found;
}
