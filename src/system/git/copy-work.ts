// Gives a new checkout the uncommitted work of another, which is only read, and may be changing meanwhile.

import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readlink, rm, symlink } from "node:fs/promises";
import { codeOf, RadarError } from "../../model/errors.ts";
import type { Git } from "./git.ts";
import { readStatus } from "./status.ts";

const MAX_FILES = 10_000;
const MAX_BYTES = 1 << 30;

/** Names are held as `latin1`, which keeps the bytes of one that is not UTF-8. */
const at = ({ directory }: Git, name: string): Buffer =>
  Buffer.concat([Buffer.from(`${directory}/`), Buffer.from(name, "latin1")]);

function ifGone(error: unknown): null {
  if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return null;
  throw error;
}

/** How the index differs from `commit`: each name's line for `update-index --index-info`. */
async function stagedSince(git: Git, commit: string): Promise<Map<string, string>> {
  const args = ["diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ita-invisible-in-index"];
  const fields = await git.fields([...args, commit, "--"], "latin1");
  const staged = new Map<string, string>();
  for (let index = 0; index < fields.length; index += 2) {
    const [[, mode, , blob], name = ""] = [(fields[index] ?? "").split(" "), fields[index + 1]];
    staged.set(name, `${mode} ${blob}\t${name}\0`);
  }
  return staged;
}

/**
 * `target` is a clean checkout of `commit`, in the same repository. What `source` has committed since arrives as staged.
 * Returns the submodules and inner repositories whose changes were left out.
 */
export async function copyWork(source: Git, target: Git, commit: string): Promise<string[]> {
  const { dirty, withheld } = await readStatus(source);
  const staged = await stagedSince(source, commit);
  for (const { bytes } of withheld) staged.delete(bytes.toString("latin1"));
  // Whether each is to be in the working tree. One that was removed from the index alone is listed twice.
  const wanted = new Map([...staged].map(([name, line]) => [name, !line.startsWith("000000")]));
  for (const isPresent of [false, true])
    for (const { bytes, how } of dirty)
      if ((how !== "deleted") === isPresent) wanted.set(bytes.toString("latin1"), isPresent);

  const tooMuch = new RadarError(
    "too_large",
    `${source.directory} has over 10,000 uncommitted files, or over 1 GiB of them. Commit or ignore some.`,
  );
  if (wanted.size > MAX_FILES) throw tooMuch;
  const files = await Promise.all(
    [...wanted].map(async ([name, isPresent]) => ({
      name,
      stat: isPresent ? await lstat(at(source, name)).catch(ifGone) : null,
    })),
  );
  if (files.reduce((sum, { stat }) => sum + (stat?.size ?? 0), 0) > MAX_BYTES) throw tooMuch;

  const input = Buffer.from([...staged.values()].join(""), "latin1");
  if (staged.size > 0) await target.run(["update-index", "-z", "--index-info"], { input });
  // All removals come first, as a file may stand where a folder did, or a folder where a link did.
  const removed = files.filter(({ stat }) => !stat?.isDirectory()).sort((a, b) => a.name.length - b.name.length);
  for (const { name } of removed) await rm(at(target, name), { recursive: true, force: true }).catch(ifGone);
  for (const { name, stat } of files) {
    if (!stat?.isFile() && !stat?.isSymbolicLink()) continue;
    const [from, to] = [at(source, name), at(target, name)];
    await mkdir(to.subarray(0, to.lastIndexOf("/")), { recursive: true });
    const copying = stat.isFile()
      ? copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
      : readlink(from, "buffer").then((leadsTo) => symlink(leadsTo, to));
    await copying.catch(ifGone);
  }
  await target.try(["update-index", "-q", "--refresh"]);
  return files.flatMap(({ name, stat }) => (stat?.isDirectory() ? Buffer.from(name, "latin1").toString() : []));
}
