// What a pane has printed, as lines to show, search and copy. Of its escape sequences only the colours are kept.
import { unchattered } from "../../model/chatter.ts";
import { holdsTerm } from "../../model/term.ts";
import { spansOf, styleAfter, withoutStyles } from "../../terminal/sgr.ts";
import { type Line, sliceLine, UNSTYLED } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { chop, isPlain, sanitise } from "../../terminal/text.ts";

export interface PrintedLine {
  text: string;
  /** The line breaks before it: more than one where empty lines were dropped, none for the rest of a long line. */
  breaks: number;
  /** Which line of the history it is, or is part of. */
  row?: number | undefined;
  /** Made only for what is drawn. */
  spans(): Line;
}

/** A place between two characters. */
export interface Spot {
  line: number;
  at: number;
}

/** A longer line is shown as several, so that each fits a screen. */
const MAX_LINE = 1000;

export const textOf = (line: Line): string => line.map(({ text }) => text).join("");

export const printedAs = (line: Line, breaks = 1): PrintedLine => ({ text: textOf(line), breaks, spans: () => line });

function piecesOf(whole: PrintedLine): PrintedLine[] {
  const [line, { row, breaks }] = [whole.spans(), whole];
  let at = 0;
  return chop(textOf(line), MAX_LINE).map((text, index) => {
    const from = at;
    at += text.length;
    return { text, row, breaks: index === 0 ? breaks : 0, spans: () => sliceLine(line, from, from + text.length) };
  });
}

// A class, because a history has 50,000 of them, and a closure for each is slow to make.
class RawLine implements PrintedLine {
  constructor(
    readonly text: string,
    readonly row: number,
    readonly breaks: number,
    private readonly raw: string,
    private readonly start: Style,
  ) {}

  spans(): Line {
    return sliceLine(spansOf(this.raw, this.start).line, 0, this.text.length);
  }
}

export function printedLines(history: string): PrintedLine[] {
  const rows = history.replaceAll("\t", "  ").split("\n");
  const texts = rows.map((row) => (isPlain(row) ? row : sanitise(withoutStyles(row))).trimEnd());
  const kept = unchattered(texts);
  const next = styleAfter();
  const lines: PrintedLine[] = [];
  let [style, breaks, taken] = [UNSTYLED, 1, 0];
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] ?? "";
    const text = texts[index] ?? "";
    if (text === "") breaks++;
    if (kept[taken] === index) {
      const line = new RawLine(text, index, breaks, row, style);
      if (text.length > MAX_LINE) for (const piece of piecesOf(line)) lines.push(piece);
      else lines.push(line);
      breaks = 1;
      taken++;
    }
    if (row !== text) style = next(style, row);
  }
  return lines;
}

/** How many lines must agree before two readings of a history count as lined up. */
const ANCHOR_LINES = 20;

/**
 * The same lines, the first `count` of them in the colours of a later reading. The pane may have printed more since,
 * and so lost its oldest lines. Those, and any others that differ, stay as they are.
 */
export function recoloured(lines: readonly PrintedLine[], count: number, later: readonly PrintedLine[]): PrintedLine[] {
  const from = Math.max(0, count - ANCHOR_LINES);
  const anchor = lines.slice(from, from + 2 * ANCHOR_LINES);
  let lost = 0;
  while (lost <= from && !anchor.every(({ text }, at) => later[from + at - lost]?.text === text)) lost++;
  return lines.map((line, index) => {
    const twin = index < count ? later[index - lost] : undefined;
    return twin?.text === line.text && twin.breaks === line.breaks ? twin : line;
  });
}

export function linesHolding(lines: readonly PrintedLine[], term: string): number[] {
  const found: number[] = [];
  for (let index = 0; index < lines.length; index++) if (holdsTerm(lines[index]?.text ?? "", term)) found.push(index);
  return found;
}

export const inOrder = (one: Spot, other: Spot): [Spot, Spot] =>
  (one.line - other.line || one.at - other.at) <= 0 ? [one, other] : [other, one];

export function textBetween(lines: readonly PrintedLine[], from: Spot, to: Spot): string {
  const parts = lines.slice(from.line, to.line + 1).map(({ text, breaks }, index) => {
    const part = text.slice(index === 0 ? from.at : 0, from.line + index === to.line ? to.at : undefined);
    return index === 0 ? part : "\n".repeat(breaks) + part;
  });
  return parts.join("").replace(/(?<! ) +$/gm, "");
}
