// Questions about a repository, its refs and its worktrees.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { isDirectory, listFolder, readText } from "../files.ts";
import type { Env } from "../paths.ts";
import { type Git, gitFailure } from "./git.ts";

export interface Repository {
  /** The git folder that all its worktrees share. It identifies the repository. */
  common: string;
  name: string;
  /** The top of the checkout that was asked about, or the git folder where there is none. */
  root: string;
  bare: boolean;
}

export const hasCheckout = (directory: string): boolean => existsSync(join(directory, ".git"));

/** The git folder of the checkout whose top this is, found without running git. */
export function gitFolderOf(root: string): string | null {
  const link = join(root, ".git");
  if (isDirectory(link)) return link;
  const folder = existsSync(link) && /^gitdir: (.*?)\r?\n?$/s.exec(readFileSync(link, "utf8"))?.[1];
  return folder ? resolve(root, folder) : null;
}

/** The same for a linked worktree, which may have been deleted. */
export function worktreeFolderOf(common: string, root: string): string | null {
  if (hasCheckout(root)) return gitFolderOf(root);
  const folders = listFolder(join(common, "worktrees")).map((name) => join(common, "worktrees", name));
  const leadsTo = (folder: string): string => resolve(folder, readText(join(folder, "gitdir"))?.trimEnd() ?? "");
  return folders.find((folder) => isDirectory(folder) && leadsTo(folder) === join(root, ".git")) ?? null;
}

export const shortRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes|tags)\//, "");

/** The top of the checkout that holds a directory, found without running git. */
export function checkoutOf(directory: string): string | null {
  if (!directory.startsWith("/") || !existsSync(directory)) return null;
  let root = realpathSync(directory);
  while (!hasCheckout(root) && root !== dirname(root)) root = dirname(root);
  return hasCheckout(root) ? root : null;
}

export async function findRepository(git: Git): Promise<Repository> {
  const args = ["rev-parse", "--is-inside-work-tree", "--path-format=absolute", "--git-common-dir"];
  const reply = await git.with({ LC_ALL: "C" }).try(args);
  if (reply.stderr.includes("not a git repository")) {
    throw new RadarError(
      "not_a_repository",
      `${git.directory} is not in a git repository. Go to one, or make one with "git init" and a first commit.`,
    );
  }
  if (reply.status !== 0) throw gitFailure(args, reply);
  const [, inside, folder = ""] = /^(\w+)\n(.*)\n$/s.exec(reply.stdout.toString()) ?? [];
  const common = realpathSync(folder);
  const bare = inside !== "true";
  const name = basename(common).startsWith(".") ? basename(dirname(common)) : basename(common, ".git");
  return { common, name: name || "root", bare, root: bare ? common : await git.text(["rev-parse", "--show-toplevel"]) };
}

const VERIFY = ["rev-parse", "--quiet", "--verify"];

export function commitOf(git: Git, revision: string): Promise<string | null> {
  return git.ask([...VERIFY, "--end-of-options", `${revision}^{commit}`]);
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return git.text(["rev-parse", `${commit}^{tree}`]);
}

/** The full name of the branch that is checked out, or null for a detached head. */
export function currentBranch(git: Git): Promise<string | null> {
  return git.ask(["symbolic-ref", "--quiet", "HEAD"]);
}

/** A commit's id fixes its history, and one merge asks about the same few again and again. */
const ancestries = new Set<string>();
const MAX_ANCESTRIES = 32;

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  const pair = /^[0-9a-f]{40,64} [0-9a-f]{40,64}$/.exec(`${older} ${newer}`)?.[0];
  if (pair && (older === newer || ancestries.has(pair))) return true;
  const found = (await git.ask(["merge-base", "--is-ancestor", older, newer])) !== null;
  if (ancestries.size >= MAX_ANCESTRIES) ancestries.clear();
  if (pair && found) ancestries.add(pair);
  return found;
}

export interface Base {
  commit: string;
  /** The branch, local or remote, that it is the tip of. */
  ref: string | null;
}

export async function resolveBase(git: Git, given: string | undefined): Promise<Base> {
  const commit = await commitOf(git, given ?? "HEAD");
  if (!commit && given === undefined) {
    throw new RadarError(
      "no_commits",
      `${git.directory} has no commits yet, so there is nothing to branch from. Commit first.`,
    );
  }
  if (!commit)
    throw new RadarError("bad_ref", `${JSON.stringify(given)} is not a branch, tag or commit of ${git.directory}.`);
  const ref = await git.ask([...VERIFY, "--symbolic-full-name", "--end-of-options", given ?? "HEAD"]);
  return { commit, ref: ref && /^refs\/(heads|remotes)\//.test(ref) ? ref : null };
}

export interface Listed {
  path: string;
  head: string | null;
  branch: string | null;
  locked: boolean;
}

/** The main checkout, or the bare repository, comes first. */
export async function listWorktrees(git: Git): Promise<Listed[]> {
  const listed: Listed[] = [];
  for (const field of await git.fields(["worktree", "list", "--porcelain", "-z"])) {
    const [, key, value = ""] = /^(\S*) ?(.*)$/s.exec(field) ?? [];
    const last = listed.at(-1);
    if (key === "worktree") listed.push({ path: value, head: null, branch: null, locked: false });
    else if (last && key === "HEAD" && /[^0]/.test(value)) last.head = value;
    else if (last && key === "branch") last.branch = value;
    else if (last && key === "locked") last.locked = true;
  }
  return listed;
}

export const AS_RADAR = {
  GIT_AUTHOR_NAME: "Radar",
  GIT_AUTHOR_EMAIL: "radar@localhost",
  GIT_COMMITTER_NAME: "Radar",
  GIT_COMMITTER_EMAIL: "radar@localhost",
};

/** Git that can commit: as the user, or as Radar for a user who has told git no name. */
export async function committing(git: Git): Promise<Git> {
  return (await git.try(["var", "GIT_COMMITTER_IDENT"])).status === 0 ? git : git.with(AS_RADAR);
}

/** Makes a commit that no branch holds yet, signed if the user's commits are. */
export async function makeCommit(
  git: Git,
  tree: string,
  parents: readonly string[],
  message: string,
  author: Env = {},
): Promise<string> {
  const signs = (await git.ask(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const args = ["commit-tree", ...(signs ? ["-S"] : []), ...parents.flatMap((parent) => ["-p", parent]), tree];
  return (await committing(git)).with(author).text(args, { input: `${message}\n` });
}

/** A fetch that updates the refs that it is given, and does nothing else. */
export const FETCH_ONLY = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
