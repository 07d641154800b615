import { COVERED, Frame, type Point } from "./frame.ts";
import { UNSTYLED } from "./spans.ts";
import { type ColourDepth, type Style, sameStyle, styleSequence } from "./style.ts";
import { isPlain } from "./text.ts";

const BEGIN_UPDATE = "\x1b[?2026h";
const END_UPDATE = "\x1b[?2026l";
const RESET_STYLE = "\x1b[0m";
const CLEAR = "\x1b[2J";
const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";

function moveTo({ x, y }: Point): string {
  return `\x1b[${y + 1};${x + 1}H`;
}

/**
 * What to write so that a terminal showing `shown` shows `next`: nothing, if they are the same.
 * With no `shown`, or one of another size, it starts from a cleared screen. Automatic wrapping must be off.
 */
export function render(shown: Frame | null, next: Frame, depth: ColourDepth): string {
  const reusable = shown !== null && shown.width === next.width && shown.height === next.height;
  const before = reusable ? shown : new Frame(next);
  let output = reusable ? "" : RESET_STYLE + CLEAR;
  for (let y = 0; y < next.height; y++) output += renderRow(before, next, y, depth);
  if (output === "" && before.cursor?.x === next.cursor?.x && before.cursor?.y === next.cursor?.y) return "";

  const hide = before.cursor || !reusable ? HIDE_CURSOR : "";
  const show = next.cursor ? moveTo(next.cursor) + SHOW_CURSOR : "";
  return BEGIN_UPDATE + hide + output + show + END_UPDATE;
}

/** Changes single cells of the frame on show to other plain glyphs, and returns what to write for that. */
export function retouch(shown: Frame, cells: readonly (Point & { glyph: string })[], depth: ColourDepth): string {
  let output = "";
  for (const { x, y, glyph } of cells) {
    const cell = y * shown.width + x;
    if (shown.glyphs[cell] === glyph) continue;
    shown.glyphs[cell] = glyph;
    output += moveTo({ x, y }) + styleSequence(shown.styles[cell] ?? UNSTYLED, depth) + glyph;
  }
  return output && BEGIN_UPDATE + output + RESET_STYLE + (shown.cursor ? moveTo(shown.cursor) : "") + END_UPDATE;
}

function renderRow(before: Frame, next: Frame, y: number, depth: ColourDepth): string {
  let output = "";
  let pen: Style = UNSTYLED;
  let cursorX = -1;
  let overrun = false;
  for (let x = 0, cell = y * next.width; x < next.width; x++, cell++) {
    const glyph = next.glyphs[cell] ?? " ";
    const style = next.styles[cell] ?? UNSTYLED;
    if (glyph === COVERED) continue;
    if (!overrun && glyph === before.glyphs[cell] && sameStyle(style, before.styles[cell] ?? UNSTYLED)) continue;

    if (cursorX !== x) output += moveTo({ x, y });
    if (!sameStyle(pen, style)) output += styleSequence(style, depth);
    pen = style;
    if (isPlain(glyph)) {
      output += glyph;
      cursorX = x + 1;
      continue;
    }
    // Terminals disagree on this glyph's width. In case it comes out narrow, blank its cells first; in case it
    // comes out wide, draw the rest of the row again; either way, trust nothing about where the cursor ends up.
    let width = 1;
    while (next.glyphs[cell + width] === COVERED) width++;
    output += " ".repeat(width) + moveTo({ x, y }) + glyph;
    cursorX = -1;
    overrun = true;
  }
  return sameStyle(pen, UNSTYLED) ? output : output + RESET_STYLE;
}
