// What the page lists: each prompt, answer and tool call, and its rows at a width.
import type { Theme } from "../../../../dashboard/style/theme.ts";
import { type MarkdownRow, markdownRows } from "../../../../terminal/markdown/render.ts";
import { clipLine, type Line, lineWidth, span } from "../../../../terminal/spans.ts";
import type { Style } from "../../../../terminal/style.ts";
import { chop, clip, sanitise, sanitiseLines } from "../../../../terminal/text.ts";
import { wrapLine } from "../../../../terminal/wrap-line.ts";
import { type PagedEntry, resultsOf, type Spot, timeWords } from "../../model/pages.ts";

export interface Item extends Spot {
  key: string;
  /** A result is an item of its own only while its call is on a page that has not been read. */
  entry: PagedEntry;
  result: PagedEntry | undefined;
  /** It begins with a blank row. */
  spaced: boolean;
}

export const isTool = ({ entry: { role } }: Pick<Item, "entry">): boolean =>
  role === "tool_call" || role === "tool_result";

const itemLists = new WeakMap<readonly PagedEntry[], Item[]>();

export function itemsOf(entries: readonly PagedEntry[]): readonly Item[] {
  const known = itemLists.get(entries);
  if (known) return known;
  const results = resultsOf(entries);
  const answered = new Set(results.values());
  const items = entries
    .filter((entry) => !answered.has(entry))
    .map((entry, at, all): Item => {
      const { position, index, role } = entry;
      const previous = all[at - 1];
      const spaced = !!previous && !(isTool({ entry }) && isTool({ entry: previous }));
      const result = role === "tool_result" ? entry : results.get(entry);
      return { key: `${position}:${index}`, position, index, entry, result, spaced };
    });
  itemLists.set(entries, items);
  return items;
}

const plainRows = (text: string, width: number, style: Style): Line[] =>
  text.split("\n").flatMap((line) => wrapLine([span(line, style)], width));

const cutRows = ({ cut }: PagedEntry, width: number, { warning }: Theme): Line[] =>
  cut
    ? plainRows(`… ${cut} more characters. "history show --results" in the palette prints them.`, width, warning)
    : [];

function toolLines({ entry, result }: Item, width: number, theme: Theme, open: boolean): Line[] {
  const text = entry === result ? "A tool's result" : sanitise(entry.text);
  const colon = text.indexOf(": ");
  const [name, subject] = colon < 0 ? [text, ""] : [text.slice(0, colon), text.slice(colon + 1)];
  const lead = [span(open ? "▾ " : "▸ ", theme.key), span(name, result?.failed ? theme.error : theme.muted)];
  const tags = [
    ...(result?.subagent ? [span(" ↳ subagent", theme.accent)] : []),
    ...(result?.failed ? [span(" ✖", theme.error)] : []),
  ];
  const line = [...lead, span(subject, theme.subtle)];
  const first = [...clipLine(line, width - lineWidth(tags)), ...tags];
  if (!open) return [first];
  const columns = Math.max(2, width - 4);
  const chopped = (outside: string, style?: Style): Line[] =>
    sanitiseLines(outside)
      .trimEnd()
      .split("\n")
      .flatMap((one) => chop(one.replaceAll("\t", "    "), columns).map((part) => [span(part, style)]));
  const isWhole = lineWidth(line) + lineWidth(tags) <= width && !entry.text.includes("\n");
  const call = isWhole || entry === result ? [] : chopped(entry.text.slice(colon < 0 ? 0 : colon + 2), theme.accent);
  const output = result?.text.trim()
    ? [...chopped(result.text), ...cutRows(result, columns, theme)]
    : [[span(clip(result ? "No output." : "No result yet.", columns), theme.subtle)]];
  return [first, ...[...call, ...output].map((row) => [span("  │ ", theme.subtle), ...row])];
}

function ownRows(item: Item, width: number, theme: Theme, open: boolean): MarkdownRow[] {
  const { entry } = item;
  const asRows = (lines: Line[]): MarkdownRow[] => lines.map((line) => ({ line }));
  const said = (columns: number): MarkdownRow[] => [
    ...markdownRows(entry.text, columns, theme),
    ...asRows(cutRows(entry, columns, theme)),
  ];
  switch (entry.role) {
    case "assistant":
      return said(width);
    case "user": {
      const head = [span("Prompt", theme.key), span(entry.at ? ` · ${timeWords(entry.at)}` : "", theme.subtle)];
      return [{ line: head }, ...said(width - 2)].map((row) => ({
        ...row,
        line: [span("┃ ", theme.accent), ...row.line],
      }));
    }
    case "error":
      return asRows(plainRows(`✖ ${entry.text.trim()}`, width, theme.error));
    case "note":
      return asRows(
        plainRows(
          `${entry.unread ? "⚠" : "—"} ${entry.text.trim()}`,
          width,
          entry.unread ? theme.warning : theme.subtle,
        ),
      );
    default:
      return asRows(toolLines(item, width, theme, open));
  }
}

const laidOut = new WeakMap<PagedEntry, { madeFrom: unknown[]; rows: MarkdownRow[] }>();

/** Made when an item first comes near the screen, and then kept. There is always at least one. */
export function rowsOf(item: Item, width: number, theme: Theme, open: boolean): readonly MarkdownRow[] {
  const madeFrom = [width, theme, open, item.result, item.spaced];
  const known = laidOut.get(item.entry);
  if (known?.madeFrom.every((one, index) => one === madeFrom[index])) return known.rows;
  const own = ownRows(item, width, theme, open);
  const rows = item.spaced || own.length === 0 ? [{ line: [] }, ...own] : own;
  laidOut.set(item.entry, { madeFrom, rows });
  return rows;
}
