// Diffs for people. File names and contents are outside text.

import { type ChangedFile, countWords, type Diff, fileName, type PatchLine, patchLines } from "../../model/diff.ts";
import { option } from "../command.ts";
import { plainLines, table } from "./agent.ts";

export const COLOR = option("WHEN", "colour the diff (default: on a terminal, unless NO_COLOR is set)", [
  "always",
  "never",
  "auto",
]);

const COLOURS: Partial<Record<PatchLine["type"], number>> = { file: 1, hunk: 36, added: 32, removed: 31 };

export type Paint = (type: PatchLine["type"], text: string) => string;

export function painter(when = "auto"): Paint {
  const coloured = when === "always" || (when === "auto" && process.stdout.isTTY && !process.env.NO_COLOR);
  return (type, text) => (coloured && COLOURS[type] ? `\x1b[${COLOURS[type]}m${text}\x1b[m` : text);
}

export function fileTable(files: readonly ChangedFile[]): string {
  return table(files.map((file) => [file.change, countWords(file) || "not text, or too large", fileName(file)]));
}

export function diffText(diff: Diff, paint: Paint): string {
  const lines = patchLines(diff.patch, diff.files);
  const shown = new Set(lines.map(({ path }) => path));
  const unshown = diff.files.filter(({ path }) => !shown.has(path));
  return [
    ...lines.map(({ type, text }) => paint(type, plainLines(text.replace(/\r$/, "")))),
    ...(unshown.length > 0 ? ["Not shown:", fileTable(unshown)] : []),
  ].join("\n");
}
