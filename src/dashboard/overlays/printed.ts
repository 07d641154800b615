// What a pane has printed, as lines to show, search and copy. Of its escape sequences only the colours are kept.
import { unchattered } from "../../model/chatter.ts";
import { spansOf, styleAfter, withoutStyles } from "../../terminal/sgr.ts";
import { type Line, sliceLine, UNSTYLED } from "../../terminal/spans.ts";
import { chop, sanitise } from "../../terminal/text.ts";

export interface PrintedLine {
  text: string;
  /** The line breaks before it: more than one where empty lines were dropped, none for the rest of a long line. */
  breaks: number;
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

function piecesOf(line: Line, breaks: number): PrintedLine[] {
  let at = 0;
  return chop(textOf(line), MAX_LINE).map((text, index) => {
    const from = at;
    at += text.length;
    return { text, breaks: index === 0 ? breaks : 0, spans: () => sliceLine(line, from, from + text.length) };
  });
}

export function printedLines(history: string): PrintedLine[] {
  const rows = history.replaceAll("\t", "  ").split("\n");
  const texts = rows.map((row) => sanitise(withoutStyles(row)).trimEnd());
  const kept = new Set(unchattered(texts));
  const next = styleAfter();
  let [style, breaks] = [UNSTYLED, 1];
  return rows.flatMap((row, index) => {
    const [text = "", start, before] = [texts[index], style, breaks];
    style = next(style, row);
    if (text === "") breaks++;
    if (!kept.has(index)) return [];
    breaks = 1;
    const spans = (): Line => sliceLine(spansOf(row, start).line, 0, text.length);
    return text.length > MAX_LINE ? piecesOf(spans(), before) : { text, breaks: before, spans };
  });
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
