// What every part of the view is given, and the pieces that several of them draw.
import { type Frame, inset, type Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import type { Dashboard } from "../state.ts";
import type { Clock } from "./clock.ts";
import type { Motion } from "./motion.ts";
import type { Theme } from "./theme.ts";

export interface Scene {
  frame: Frame;
  state: Dashboard;
  theme: Theme;
  clock: Clock;
  motions: Motion[];
}

/** Draws a rounded border, with a title at its top left and a note at its bottom right. */
export function drawPanel(frame: Frame, area: Rect, style: Style, title: string, note = ""): void {
  const { x, y, width, height } = area;
  if (width < 2 || height < 2) return;
  const rule = "─".repeat(width - 2);
  frame.write(x, y, [span(`╭${rule}╮`, style)]);
  frame.write(x, y + height - 1, [span(`╰${rule}╯`, style)]);
  for (const side of [x, x + width - 1]) frame.fill({ x: side, y: y + 1, width: 1, height: height - 2 }, "│", style);
  frame.write(x + 2, y, [span(` ${title} `, { fg: style.fg, bold: true })], width - 4);

  const footer = [span(` ${note} `, style)];
  const noteWidth = lineWidth(footer);
  if (note && noteWidth <= width - 4) frame.write(x + width - 2 - noteWidth, y + height - 1, footer);
}

const DIALOG_PADDING = 3;

/** The columns left for text in a dialog that would like `wanted` of them. */
export function dialogWidth(over: Rect, wanted: number): number {
  return Math.max(0, Math.min(wanted, over.width - 2 * DIALOG_PADDING));
}

/** Draws lines in a box in the middle of `over`, and returns where they went. */
export function drawDialog(
  { frame, theme }: Scene,
  over: Rect,
  dialog: { title: string; width: number; lines: readonly Line[]; note?: string },
): Rect {
  const width = Math.min(over.width, dialog.width + 2 * DIALOG_PADDING);
  const height = Math.min(over.height, dialog.lines.length + 2);
  const box = { x: over.x + ((over.width - width) >> 1), y: over.y + ((over.height - height) >> 1), width, height };
  frame.restyle(over, () => theme.subtle);
  frame.fill(box);
  drawPanel(frame, box, theme.activeBorder, dialog.title, dialog.note);
  const inside = inset(box, DIALOG_PADDING, 1);
  frame.writeLines(inside, dialog.lines);
  return inside;
}

export function highlight({ frame, theme }: Scene, area: Rect): void {
  frame.restyle(area, (style) => ({ ...theme.selection, ...style, dim: undefined }));
}
