// The changes in a checkout: their shapes, which are also JSON, their words, and a patch as numbered lines.
import { listing, plural } from "./words.ts";

export interface ChangedFile {
  path: string;
  old_path: string | null;
  change: "added" | "modified" | "deleted" | "renamed";
  /** Null for a binary file, or one too large to read. */
  added: number | null;
  removed: number | null;
}

export interface Diff {
  name: string;
  branch: string | null;
  base: string | null;
  base_commit: string;
  added: number;
  removed: number;
  files: ChangedFile[];
  /** A unified diff. Files that are too large to read are in `files` only. */
  patch: string;
  truncated: boolean;
  /** Files that Radar copied in and git does not ignore there. They are in no diff, merge or commit. */
  left_out?: string[];
}

export interface PatchLine {
  /** `file` opens a file's part, `note` is anything else that git says of it, and `hunk` opens a run of lines. */
  type: "file" | "note" | "hunk" | "added" | "removed" | "context";
  path: string;
  /** For the last three types: in the base if it was removed, and otherwise in the file as it is now. */
  line: number | null;
  /** With its leading `+`, `-` or space. */
  text: string;
}

const TYPES: Record<string, PatchLine["type"]> = { "+": "added", "-": "removed", " ": "context", "": "context" };

/** `files` are in the patch's own order, which spares reading names that git has quoted. */
export function patchLines(patch: string, files: readonly Pick<ChangedFile, "path">[]): PatchLine[] {
  const lines: PatchLine[] = [];
  let [index, header, inHunk, before, after] = [-1, "", false, 0, 0];
  for (const text of patch.split("\n").slice(0, -1)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    let type = (inHunk && TYPES[text.slice(0, 1)]) || "note";
    if (text.startsWith("diff --git ")) {
      // A file that became a link comes as two parts under the same header.
      if (text !== header) index++;
      [type, header, inHunk] = ["file", text, false];
    } else if (hunk) [type, inHunk, before, after] = ["hunk", true, Number(hunk[1]), Number(hunk[2])];
    const line = type === "removed" ? before : type === "added" || type === "context" ? after : null;
    if (type === "removed" || type === "context") before++;
    if (type === "added" || type === "context") after++;
    lines.push({ type, path: files[index]?.path ?? "", line, text });
  }
  return lines;
}

/** A line that only repeats what the file's name says. */
export const isHeader = ({ type, text }: PatchLine): boolean =>
  type === "note" && /^(index|---|\+\+\+|similarity|rename) /.test(text);

/** Each file's lines under a title, in place of git's headers. */
export function linesByFile({ patch, files }: Diff, titleOf: (file: ChangedFile) => string): Map<string, PatchLine[]> {
  const byPath = new Map<string, PatchLine[]>();
  for (const file of files) byPath.set(file.path, [{ type: "file", path: file.path, line: null, text: titleOf(file) }]);
  for (const line of patchLines(patch, files))
    if (line.type !== "file" && !isHeader(line)) byPath.get(line.path)?.push(line);
  return byPath;
}

export function lineCounts(files: readonly ChangedFile[]): { added: number; removed: number } {
  const sum = (key: "added" | "removed"): number => files.reduce((total, file) => total + (file[key] ?? 0), 0);
  return { added: sum("added"), removed: sum("removed") };
}

export function countWords({ added, removed }: { added: number | null; removed: number | null }): string {
  return added === null ? "" : `+${added} -${removed}`;
}

export const fileName = ({ path, old_path }: ChangedFile): string =>
  old_path === null ? path : `${old_path} → ${path}`;

export const leftOutWords = (files: readonly string[]): string =>
  files.length > 0 ? `Left out, as copied from your checkout: ${listing(files)}.` : "";

export function diffSummary({ name, files, base, base_commit, truncated, left_out = [], ...counts }: Diff): string {
  const against = base ?? base_commit.slice(0, 12);
  const changes = files.length > 0 ? `${plural(files.length, "file")}, ${countWords(counts)}` : "no changes";
  return `${name}: ${changes} against ${against}${truncated ? ". The diff is too long to show whole" : ""}${left_out.length > 0 ? `. ${leftOutWords(left_out)}` : ""}`;
}

export const MAX_PATCH_BYTES = 4 << 20;
/** Ten thousand for the longest patch. */
export const mostFiles = (maxBytes: number): number => Math.floor((10_000 * maxBytes) / MAX_PATCH_BYTES);

/** The counts are of all the files, though only those that go with `maxBytes` are listed. */
export function diffContent(
  files: readonly ChangedFile[],
  { patch, truncated }: Pick<Diff, "patch" | "truncated">,
  maxBytes: number,
): Pick<Diff, "added" | "removed" | "files" | "patch" | "truncated"> {
  const listed = files.slice(0, mostFiles(maxBytes));
  return { ...lineCounts(files), files: listed, patch, truncated: truncated || listed.length < files.length };
}
