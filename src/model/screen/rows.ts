import type { Layout, Screen } from "./types.ts";

export const NO_LAYOUT: Layout = { transcript: [], notice: [], status: [], draft: null, footer: [], panel: null };

/** The index of the last row above `before` that matches, or -1. */
export function lastRow(rows: readonly string[], pattern: RegExp, before: number = rows.length): number {
  for (let at = before - 1; at >= 0; at--) if (pattern.test(rows[at] ?? "")) return at;
  return -1;
}

/** The rows without the blank ones at either end. */
export function trimRows(rows: readonly string[]): string[] {
  const first = rows.findIndex((row) => row !== "");
  return first < 0 ? [] : rows.slice(first, rows.findLastIndex((row) => row !== "") + 1);
}

/** The rows from the last one that starts an item; all of them if that start has scrolled away. */
export function lastItem(rows: readonly string[], start: RegExp): string[] {
  return trimRows(rows.slice(Math.max(0, lastRow(rows, start))));
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

const SHELL_PROMPTS = [
  /^(?:[$#%➜λ](?: |$)|[>❯]$)/,
  /^(?:\(\S+\) )?\[?[\w.-]+@[\w.-]+[: ].*[$#%>](?: |$)/,
  /^(?:\w+-[\d.]+|[~/]\S*)[$#](?: |$)/,
  // A digit before the sign makes it a percentage or a price in a status line.
  /^[^\s│┃].*[^\d\s] ?[$#%❯]$/,
];

/** An agent that has quit or was suspended leaves its last frame behind, with the shell's prompt beneath. */
export function endsInShellPrompt(rows: readonly string[]): boolean {
  return SHELL_PROMPTS.some((prompt) => prompt.test(rows.at(-1) ?? ""));
}

/** A footer is indented throughout or not at all, so a later row at the left edge is another program's. */
export function hasStrayRow(footer: readonly string[]): boolean {
  return (footer[0]?.startsWith(" ") ?? false) && footer.some((row) => /^\S/.test(row));
}

export interface DraftShape {
  /** The rows of the input box that hold text: from `start` up to, but without, `end`. */
  start: number;
  end: number;
  /** The columns taken by the box's edge and prompt sign. */
  margin: number;
  /** What an empty box says. */
  placeholder?: RegExp;
  /** Anything else that the box draws on those rows. */
  chrome?: RegExp;
}

/** What a person typed into an input box. */
export function readDraft(screen: Screen, { start, end, margin, placeholder, chrome }: DraftShape): string {
  const cut = (rows: readonly string[]): string =>
    rows
      .slice(start, end)
      .map((row) => (chrome ? row.replace(chrome, "") : row).slice(margin).trimEnd())
      .join("\n")
      .trimEnd();
  const shown = cut(screen.lines);
  if (placeholder?.test(oneLine(shown))) return "";
  // What stands in for a paste or an image is part of the draft, however faintly it is drawn.
  if (!screen.solidLines || /\[(?:Pasted|Image)/i.test(shown)) return shown;
  return cut(screen.solidLines).replaceAll("\u00a0", " ");
}

/** For a box that draws a command's arguments after it as if they were typed: `/model [name]`. It is a draft either way. */
export const withoutCommandHint = (draft: string): string => draft.replace(/^(\/[\w:-]+)\s+[[<][\s\S]*/, "$1");
