// Reads harness.toml and the files that it names, and writes it.

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf, RadarError } from "../../../model/errors.ts";
import type { Paths } from "../../../system/paths.ts";
import { replaceUserFile } from "../../../system/user-file.ts";
import { MAX_FILE_BYTES } from "./parse.ts";

const BOM = "\uFEFF";

export const harnessFile = ({ configDir }: Paths): string => join(configDir, "harness.toml");

/** With any byte-order mark. Null if there is no such file. */
function readExactly(path: string, maxBytes: number): string | null {
  const refuse = (why: string): RadarError => new RadarError("unreadable_file", `${path} ${why}.`);
  let bytes: Buffer;
  try {
    const stat = statSync(path);
    // Opening a pipe would stop the daemon until someone wrote to it.
    if (!stat.isFile()) throw refuse(stat.isDirectory() ? "is a directory" : "is not a regular file");
    if (stat.size > maxBytes) throw refuse(`is over ${maxBytes >> 10} KiB, the most that can be used`);
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return null;
    throw error instanceof RadarError ? error : refuse(`cannot be read (${codeOf(error)})`);
  }
  if (!isUtf8(bytes) || bytes.includes(0)) throw refuse("is not UTF-8 text. Save it as UTF-8");
  return bytes.toString();
}

/** The same text whether it was saved with CRLF, a byte-order mark or neither. */
export function readPlain(path: string, maxBytes = MAX_FILE_BYTES): string | null {
  return (
    readExactly(path, maxBytes)
      ?.replace(/^\uFEFF/, "")
      .replaceAll("\r\n", "\n") ?? null
  );
}

/** Replaces the file in one step, with its mode, and only if it still holds what `change` was given. */
export function rewrite(path: string, change: (text: string) => string): void {
  const before = readExactly(path, MAX_FILE_BYTES);
  const mark = before?.startsWith(BOM) ? BOM : "";
  const after = mark + change(before?.slice(mark.length) ?? "");
  if (after === before) return;
  if (Buffer.byteLength(after) > MAX_FILE_BYTES)
    throw new RadarError("too_large", `${path} would be over 1 MiB. Put long prompts in files, with prompt_file.`);
  replaceUserFile(path, after, () => {
    if (readExactly(path, MAX_FILE_BYTES) !== before)
      throw new RadarError("edit_conflict", `${path} was saved by someone else just now, so nothing was written.`);
  });
}
