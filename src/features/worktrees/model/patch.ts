// A unified diff as lines that know their file and their number, for colouring and for comments.
import type { ChangedFile } from "./types.ts";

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
