import type { Screen } from "./types.ts";

/** Reads a screen saved as text: an optional first line `title: …`, then its rows. */
export function parseSavedScreen(text: string): Screen {
  const lines = text
    .replace(/^\ufeff/, "")
    .normalize("NFC")
    .split(/\r\n?|\n/)
    .map((row) => row.trimEnd());
  const title = /^title:(?: |$)/.test(lines[0] ?? "") ? (lines.shift() ?? "").slice("title:".length).trim() : "";
  while (lines.at(-1) === "") lines.pop();
  return { title, lines };
}
