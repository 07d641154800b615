import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Finds a program as a shell in `cwd` would. */
export function findProgram(name: string, path: string | undefined, cwd = process.cwd()): string | null {
  const folders = name.includes("/") ? [""] : (path ?? "/usr/bin:/bin").split(":");
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable) ?? null;
}

/** Under the user's data folder. */
export const WORKTREES_FOLDER = "agent-radar/worktrees";

/** The main checkout, for a worktree that Radar made. */
function checkoutBehind(root: string): string | undefined {
  const link = join(root, ".git");
  if (!root.includes(`/${WORKTREES_FOLDER}/`) || !statSync(link, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [, checkout] = /^gitdir: (.*)\/\.git\/worktrees\/[^/]+$/s.exec(readFileSync(link, "utf8")) ?? [];
  return checkout && resolve(root, checkout);
}

/** The checkout that holds a directory, or else the directory itself. A worktree of Radar's belongs to its repository. */
export function projectOf(directory: string): { name: string; root: string } {
  let root = directory;
  while (!existsSync(join(root, ".git")) && !existsSync(join(root, ".jj")) && root !== dirname(root))
    root = dirname(root);
  if (root === dirname(root)) root = directory;
  root = checkoutBehind(root) ?? root;
  return { name: basename(root) || "root", root };
}

export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
