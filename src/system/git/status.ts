import { copiesIn, copyMatcher } from "./copies.ts";
import type { Git } from "./git.ts";
import { gitFolderOf } from "./repository.ts";

export interface DirtyFile {
  path: string;
  /** The name as git gave it, which need not be UTF-8. */
  bytes: Buffer;
  /** `inside`: a submodule with changes of its own, which no tree of this repository holds. */
  how: "changed" | "deleted" | "untracked" | "unmerged" | "inside";
  /** The last commit does not have it. */
  isNew: boolean;
}

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
  dirty: DirtyFile[];
  /** Files that Radar copied in, under any name, which git would commit. They are not among `dirty`. */
  withheld: DirtyFile[];
}

/** How many fields stand before the path, by the letter that an entry starts with. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

function parseStatus(entries: readonly string[]): Status {
  const status: Status = { head: null, branch: null, dirty: [], withheld: [] };
  for (const entry of entries) {
    const words = entry.split(" ");
    const [type = "", key = "", value = ""] = words;
    if (type === "#" && key === "branch.oid" && value !== "(initial)") status.head = value;
    if (type === "#" && key === "branch.head" && value !== "(detached)")
      status.branch = Buffer.from(value, "latin1").toString();
    const before = FIELDS_BEFORE_PATH[type];
    if (before === undefined) continue;
    const bytes = Buffer.from(words.slice(before).join(" "), "latin1");
    const tracked = /^S.(M.|.U)$/.test(value) ? "inside" : key.includes("D") ? "deleted" : "changed";
    status.dirty.push({
      path: bytes.toString(),
      bytes,
      how: type === "?" ? "untracked" : type === "u" ? "unmerged" : tracked,
      isNew: type === "?" || (type === "1" && words[3] === "000000"),
    });
  }
  return status;
}

/** Everything that is not committed, whatever the user's settings would hide. With `among`, only at or under those paths. */
export async function readStatus(git: Git, among: readonly string[] = []): Promise<Status> {
  const shown = ["--untracked-files=all", "--ignore-submodules=none", "--no-renames", "--no-ahead-behind"];
  if (among.length > 0) shown.push("--", ...among.map((path) => `:(top,literal)${path}`));
  const status = parseStatus(await git.fields(["status", "--porcelain=v2", "-z", "--branch", ...shown], "latin1"));
  const copies = await copiesIn(gitFolderOf(git.directory));
  if (copies.length === 0) return status;
  const [paths, isCopy] = [new Set(copies.map(({ path }) => path)), copyMatcher(copies)];
  const [dirty, withheld]: [DirtyFile[], DirtyFile[]] = [[], []];
  for (const file of status.dirty) {
    const copied =
      (file.isNew && paths.has(file.path)) ||
      ((file.how === "untracked" || file.how === "changed") &&
        (await isCopy(Buffer.concat([Buffer.from(`${git.directory}/`), file.bytes]))));
    (copied ? withheld : dirty).push(file);
  }
  return { ...status, dirty, withheld };
}

/** The files and whole folders that an ignore rule matches, as git names them. */
export async function ignoredIn(git: Git): Promise<Buffer[]> {
  const shown = ["--ignored=matching", "--untracked-files=all", "--ignore-submodules=all", "--no-renames"];
  const entries = await git.fields(["status", "--porcelain", "-z", ...shown], "latin1");
  return entries.flatMap((entry) =>
    entry.startsWith("!! ") ? [Buffer.from(entry.slice(3).replace(/\/$/, ""), "latin1")] : [],
  );
}

export const pathsOf = (files: readonly { path: string }[]): string[] => [...new Set(files.map(({ path }) => path))];
