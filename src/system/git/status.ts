import type { Git } from "./git.ts";

export interface DirtyFile {
  path: string;
  /** The name as git gave it, which need not be UTF-8. */
  bytes: Buffer;
  /** `inside`: a submodule with changes of its own, which no tree of this repository holds. */
  how: "changed" | "deleted" | "untracked" | "unmerged" | "inside";
}

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  branch: string | null;
  dirty: DirtyFile[];
}

/** How many fields stand before the path, by the letter that an entry starts with. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

function parseStatus(output: Buffer): Status {
  const status: Status = { head: null, branch: null, dirty: [] };
  for (const entry of output.toString("latin1").split("\0")) {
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
    });
  }
  return status;
}

/** Everything that is not committed, whatever the user's settings would hide. */
export async function readStatus(git: Git): Promise<Status> {
  const shown = ["--untracked-files=all", "--ignore-submodules=none", "--no-renames", "--no-ahead-behind"];
  return parseStatus((await git.run(["status", "--porcelain=v2", "-z", "--branch", ...shown])).stdout);
}

export const pathsOf = (files: readonly { path: string }[]): string[] => [...new Set(files.map(({ path }) => path))];
