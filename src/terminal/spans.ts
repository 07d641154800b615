import type { Style } from "./style.ts";
import { clip, sanitise, textWidth } from "./text.ts";

/** A run of sanitised text in one style. Make one with `span`. */
export interface Span {
  readonly text: string;
  readonly style: Style;
}

export type Line = readonly Span[];

export const UNSTYLED: Style = {};

export function span(text: string, style: Style = UNSTYLED): Span {
  return { text: sanitise(text), style };
}

export function lineWidth(line: Line): number {
  return line.reduce((width, { text }) => width + textWidth(text), 0);
}

/** Shortens a line to fit, ending it with `…` if anything was cut. */
export function clipLine(line: Line, columns: number): Line {
  const kept: Span[] = [];
  let room = columns;
  const last = line.findLastIndex(({ text }) => text !== "");
  for (const [index, { text, style }] of line.entries()) {
    const more = index < last;
    const whole = more ? `${text}…` : text;
    const fitting = clip(whole, room);
    if (fitting !== whole) return [...kept, { text: fitting, style }];
    kept.push({ text, style });
    room -= textWidth(text);
  }
  return kept;
}

/** The part between two offsets of its text. */
export function sliceLine(line: Line, from: number, to: number): Line {
  let end = 0;
  return line.flatMap(({ text, style }) => {
    const start = end;
    end += text.length;
    return end > from && start < to ? { text: text.slice(Math.max(0, from - start), to - start), style } : [];
  });
}

export function joinLines(lines: readonly Line[], separator: Span): Line {
  return lines.flatMap((line, index) => (index === 0 ? line : [separator, ...line]));
}
