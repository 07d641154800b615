// Where a removed worktree's ignored files go. They are moved, which costs nothing on one disk.
import { lstatSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { ensurePrivateFolder, listFolder } from "../../../system/files.ts";
import { fileAt, type Leftovers, type RawPath, readable } from "../../../system/git/leftovers.ts";
import type { WorktreeRecord } from "../model/types.ts";

const OUTPUT_DAYS = 7;

/** Beside the folder of all worktrees. */
const storeOf = ({ path }: WorktreeRecord, name: string): string => join(dirname(dirname(dirname(path))), name);

async function moveAside(record: WorktreeRecord, store: string, paths: readonly RawPath[]): Promise<string> {
  ensurePrivateFolder(store);
  const folder = await mkdtemp(join(store, `${basename(dirname(record.path))}-${record.name}-`));
  const moved: RawPath[] = [];
  try {
    for (const path of paths) {
      await mkdir(fileAt(folder, dirname(path)), { recursive: true });
      await rename(fileAt(record.path, path), fileAt(folder, path));
      moved.push(path);
    }
    return folder;
  } catch (error) {
    for (const path of moved) await rename(fileAt(folder, path), fileAt(record.path, path));
    throw new RadarError(
      "cannot_keep",
      `The ignored files of ${record.name} cannot be moved to ${store}, so the worktree stays. Move or delete them yourself. ${messageOf(error)}`,
    );
  }
}

async function dropOldOutput(store: string): Promise<void> {
  for (const folder of listFolder(store).map((name) => join(store, name))) {
    if (Date.now() - (await stat(folder)).mtimeMs > OUTPUT_DAYS * 86_400_000) await rm(folder, { recursive: true });
  }
}

/** Returns notes that say what went where. */
export async function keepIgnored(
  record: WorktreeRecord,
  ignored: Pick<Leftovers, "own" | "output">,
): Promise<string[]> {
  // The teardown may have deleted some.
  const isThere = (path: RawPath): boolean => !!lstatSync(fileAt(record.path, path), { throwIfNoEntry: false });
  const [own, output] = [ignored.own.filter(isThere), ignored.output.filter(isThere)];
  const notes: string[] = [];
  const names = (paths: readonly RawPath[]): string => listing(paths.map(readable));
  if (own.length > 0) {
    const folder = await moveAside(record, storeOf(record, "kept"), own);
    notes.push(`Ignored files that exist nowhere else (${names(own)}) are kept in ${folder}`);
  }
  const store = storeOf(record, "build-output");
  // What cannot be deleted now is tried at the next removal.
  await dropOldOutput(store).catch(() => {});
  if (output.length > 0) {
    const folder = await moveAside(record, store, output);
    notes.push(`Its build output (${names(output)}) stays for ${OUTPUT_DAYS} days in ${folder}`);
  }
  return notes;
}
