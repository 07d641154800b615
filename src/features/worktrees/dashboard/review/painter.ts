// Turns a file's items into rows. It does the work for an item only when that is asked for, and keeps a few screenfuls.
import type { Theme } from "../../../../dashboard/style/theme.ts";
import { PATCH_INKS } from "../../../../dashboard/style/theme.ts";
import type { PatchLine } from "../../../../model/diff.ts";
import { folded } from "../../../../model/term.ts";
import { type Range, shown } from "../../../../terminal/shown.ts";
import { type Line, type Span, span } from "../../../../terminal/spans.ts";
import type { Style } from "../../../../terminal/style.ts";
import { chop, graphemes, isPlain, sanitise, wrap } from "../../../../terminal/text.ts";
import type { Inks } from "./inks.ts";
import type { Highlighter, TokenRange } from "./syntax.ts";
import type { Item } from "./view.ts";
import { wordsOf } from "./words.ts";

const KEPT_ITEMS = 200;
/** A long hunk is highlighted in blocks of about this many lines. */
const BLOCK = 40;
const MAX_COMMENT_ROWS = 500;
const STATES = { unsent: "", queued: " (queued)", unconfirmed: " (sent, but perhaps not received)" };

type Layer = readonly [start: number, end: number, style: Style];

/** Breaks after a space where one is near the edge, and loses nothing. */
function breakRows(text: string, columns: number): string[] {
  if (!isPlain(text)) return chop(text, columns);
  const rows: string[] = [];
  let at = 0;
  while (text.length - at > columns) {
    const space = text.slice(at, at + columns).lastIndexOf(" ") + 1;
    rows.push(text.slice(at, at + (space > columns * 0.6 ? space : columns)));
    at += (rows.at(-1) as string).length;
  }
  return [...rows, text.slice(at)];
}

/** Later layers lie on earlier ones. A character and its accents stay in one span. */
export function styledRows(text: string, columns: number, base: Style, layers: readonly Layer[]): Span[][] {
  const styles = new Array<Style>(text.length).fill(base);
  for (const [start, end, style] of layers) {
    let [under, over] = [base, { ...base, ...style }];
    for (let at = start; at < Math.min(end, text.length); at++) {
      const here = styles[at] as Style;
      if (here !== under) [under, over] = [here, { ...here, ...style }];
      styles[at] = over;
    }
  }
  let at = 0;
  return breakRows(text, columns).map((row) => {
    const spans: Span[] = [];
    const [end, steps] = [at + row.length, isPlain(row) ? null : graphemes(row)];
    for (let start = at; at < end; ) {
      at += steps?.next().value?.length ?? 1;
      if (at < end && styles[at] === styles[start]) continue;
      spans.push({ text: text.slice(start, at), style: styles[start] as Style });
      start = at;
    }
    return spans;
  });
}

function matchesIn(text: string, term: string): Range[] {
  const [found, all] = [[] as Range[], folded(text, term)];
  for (let at = term ? all.indexOf(term) : -1; at >= 0; at = all.indexOf(term, at + term.length))
    found.push([at, at + term.length]);
  return found;
}

function remembered<K, V>(kept: Map<K, V>, key: K, make: () => V): V {
  if (kept.size > KEPT_ITEMS) kept.clear();
  if (!kept.has(key)) kept.set(key, make());
  return kept.get(key) as V;
}

export class Painter {
  /** The columns of a line's number, with the space after it. */
  readonly margin: number;
  private readonly painted = new Map<Item, Line[]>();
  private readonly tokens = new Map<number, TokenRange[]>();

  constructor(
    private readonly lines: readonly PatchLine[],
    private readonly width: number,
    private readonly theme: Theme,
    private readonly inks: Inks,
    private readonly term: string,
    private highlighter: Highlighter | undefined,
  ) {
    this.margin = String(lines.reduce((most, { line }) => Math.max(most, line ?? 0), 0)).length + 1;
  }

  /** How many rows it takes. Code is measured without being coloured. */
  height(item: Item): number {
    if (item.line === null || this.painted.has(item)) return this.rows(item).length;
    return breakRows(this.textOf(item.at), this.columns).length;
  }

  rows(item: Item): Line[] {
    return remembered(this.painted, item, () => {
      if (item.type === "comment") return this.comment(item);
      return item.line === null ? this.note(item) : this.code(item);
    });
  }

  private get columns(): number {
    return Math.max(1, this.width - this.margin - 1);
  }

  private readonly textOf = (at: number): string => shown(this.lines[at]?.text.slice(1) ?? "").text;

  private note({ type, text }: PatchLine): Line[] {
    const said = /^Binary files /.test(text) ? "Not text." : shown(text).text;
    const rows = type === "hunk" ? [said] : chop(said, Math.max(1, this.width));
    return rows.map((row) => [span(row, this.theme[PATCH_INKS[type]])]);
  }

  private comment({ comment, astray }: Item & { type: "comment" }): Line[] {
    const { theme } = this;
    const { line, outdated, quote = "", text, state } = comment;
    const indent = span(" ".repeat(this.margin));
    const style = state === "queued" ? theme.subtle : theme.warning;
    const rows = (text + STATES[state])
      .split("\n")
      .flatMap((one) => wrap(sanitise(one), Math.max(1, this.columns - 1), MAX_COMMENT_ROWS))
      .map((row, index): Line => [indent, span(index === 0 ? "✎ " : "  ", style), span(row, style)]);
    const place = `Line ${line}${outdated ? ", which has changed since" : ""}: ${shown(quote.trim()).text}`;
    return astray ? [[indent, span(place, theme.subtle)], ...rows] : rows;
  }

  private code({ type, line, text: raw, at }: PatchLine & { at: number }): Line[] {
    const { theme, inks } = this;
    const side = type === "added" || type === "removed" ? type : "context";
    const { text, escapes } = shown(raw.slice(1));
    const lying = (ranges: readonly Range[], style: Style): Layer[] => ranges.map(([from, to]) => [from, to, style]);
    const layers = [
      ...this.tokensOf(at).map(([start, end, token]): Layer => [start, end, inks.tokens?.[token] ?? {}]),
      ...lying(wordsOf(this.lines, at, this.textOf), inks.word[side]),
      ...lying(escapes, { ...theme.warning, bg: undefined, inverse: true }),
      ...lying(matchesIn(text, shown(this.term).text), { ...theme.key, bg: undefined, inverse: true, underline: true }),
    ];
    const base = inks.line[side];
    const sign = base.bg === undefined ? base : inks.word[side];
    return styledRows(text, this.columns, base, layers).map((row, part) => [
      span(
        `${part === 0 ? line : ""} `.padStart(this.margin),
        side === "context" ? theme.subtle : theme[PATCH_INKS[side]],
      ),
      span(part === 0 ? raw.slice(0, 1) || " " : " ", sign),
      ...row,
    ]);
  }

  /** A block begins where code is likeliest to: after a blank line, and as far left as may be. */
  private blockStart(block: number): number {
    let best = { at: block * BLOCK, indent: Number.POSITIVE_INFINITY };
    for (let at = block * BLOCK; block > 0 && at < (block + 0.5) * BLOCK && at < this.lines.length; at++) {
      const { type, text } = this.lines[at] as PatchLine;
      const isAfterBlank = (this.lines[at - 1] as PatchLine).text.length <= 2;
      const indent = type === "hunk" ? -1 : isAfterBlank ? text.slice(1, 80).search(/\S|$/) : best.indent;
      if (indent < best.indent) best = { at, indent };
    }
    return best.at;
  }

  /** Each side of a hunk is highlighted as one text, so that a string or a comment can span lines. */
  private tokensOf(at: number): TokenRange[] {
    const { lines, highlighter, tokens } = this;
    if (!highlighter || tokens.has(at)) return tokens.get(at) ?? [];
    if (tokens.size > KEPT_ITEMS) tokens.clear();
    const near = Math.floor(at / BLOCK);
    const block = at < this.blockStart(near) ? near - 1 : near;
    const [least, most] = [this.blockStart(block), this.blockStart(block + 1)];
    const isInHunk = (index: number): boolean => !!lines[index] && lines[index].type !== "hunk";
    let [first, end] = [at, at + 1];
    while (first > least && isInHunk(first - 1)) first--;
    while (end < most && isInHunk(end)) end++;
    const all = Array.from({ length: end - first }, (_, index) => first + index);
    const has = (type: string): boolean => all.some((index) => lines[index]?.type === type);
    // The lines that both sides have take the colours of the later.
    const sides = (has("removed") ? ["removed", "added"] : ["added"]).map((own) =>
      all.filter((index) => lines[index]?.type === own || lines[index]?.type === "context"),
    );
    const found = highlighter(sides.map((side) => side.map(this.textOf)));
    // What was too slow once would be again, so the rest of this file stays plain.
    if (!found) this.highlighter = undefined;
    for (const [which, side] of sides.entries())
      for (const [index, one] of side.entries()) tokens.set(one, found?.[which]?.[index] ?? []);
    return tokens.get(at) ?? [];
  }
}
