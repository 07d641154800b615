// What a launch form needs to know of a directory.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Results } from "../../protocol/methods.ts";
import { isDirectory } from "../../system/files.ts";
import { projectOf } from "../../system/programs.ts";

const MAX_FOLDERS = 5000;

export async function describeDirectory(given: string): Promise<Results["radar.directory"]> {
  const path = resolve(homedir(), given);
  const { root } = projectOf(path);
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const folders = entries
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isDirectory(join(path, entry.name))))
    .map(({ name }) => name)
    .sort()
    .slice(0, MAX_FOLDERS);
  return { root, repository: existsSync(join(root, ".git")), folders };
}
