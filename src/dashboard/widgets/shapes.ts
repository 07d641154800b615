// The pieces that several parts of the view draw.
import { type Field, MAX_FIELD_LENGTH, scrolled } from "../../terminal/field.ts";
import { contains, inset, type Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { sanitise, wrap } from "../../terminal/text.ts";
import type { Scene } from "../state.ts";

export const WHEEL_ROWS = 3;
export const SEPARATOR = " · ";

export const rowOf = (area: Rect, index: number): Rect => ({ ...area, y: area.y + index, height: 1 });
export const below = (area: Rect, rows: number): Rect => ({
  ...area,
  y: area.y + rows,
  height: Math.max(0, area.height - rows),
});

export function rightOf(area: Rect, columns: number): Rect {
  return { ...area, x: area.x + columns, width: area.width - columns };
}

export function paragraph(text: string, columns: number, most: number, style?: Style): Line[] {
  return wrap(sanitise(text), columns, most).map((line) => [span(line, style)]);
}

/** Draws a rounded border, with a title at its top left and a note at its bottom right. */
export function drawPanel({ frame, theme }: Scene, area: Rect, active: boolean, title: Line | string, note = ""): void {
  const { x, y, width, height } = area;
  if (width < 2 || height < 2) return;
  const style = active && theme.border.fg === undefined ? theme.accent : { ...theme.border, dim: !active || undefined };
  const rule = "─".repeat(width - 2);
  frame.crop(x, y, [span(`╭${rule}╮`, style)], width);
  frame.crop(x, y + height - 1, [span(`╰${rule}╯`, style)], width);
  for (const side of [x, x + width - 1]) frame.fill({ x: side, y: y + 1, width: 1, height: height - 2 }, "│", style);
  const heading = typeof title === "string" ? [span(title, { fg: style.fg, bold: true })] : title;
  if (lineWidth(heading) > 0) frame.write(x + 1, y, [span(" "), ...heading, span(" ")], width - 2);

  const footer = [span(` ${note} `, theme.subtle)];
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
  scene: Scene,
  over: Rect,
  dialog: { title: string; width: number; lines: readonly Line[]; note?: string },
): Rect {
  const wanted = dialog.width + 2 * DIALOG_PADDING;
  // A margin of one column would show as a doubled border.
  const width = wanted >= over.width - 3 ? over.width : wanted;
  const height = Math.min(over.height, dialog.lines.length + 2);
  const box = { x: over.x + ((over.width - width) >> 1), y: over.y + ((over.height - height) >> 1), width, height };
  scene.frame.fill(box);
  const kept = scene.motions.filter((motion) => !contains(box, motion));
  scene.motions.splice(0, scene.motions.length, ...kept);
  drawPanel(scene, box, true, dialog.title, dialog.note);
  const inside = inset(box, DIALOG_PADDING, 1);
  scene.frame.writeLines(inside, dialog.lines);
  return inside;
}

export function drawCentred({ frame }: Scene, area: Rect, wanted: readonly Line[]): void {
  const lines = wanted.slice(0, area.height);
  const width = Math.min(area.width, Math.max(0, ...lines.map(lineWidth)));
  const [x, y] = [area.x + ((area.width - width) >> 1), area.y + ((area.height - lines.length) >> 1)];
  frame.writeLines({ x, y, width, height: lines.length }, lines);
}

/** Draws one line of text being edited, and with `active` puts the cursor in it. */
export function drawField({ frame, theme }: Scene, area: Rect, field: Field, placeholder: string, active = true): void {
  if (area.width < 1 || area.height < 1) return;
  const { text, column } = scrolled(active ? field : { ...field, cursor: 0 }, area.width);
  frame.write(area.x, area.y, [field.text ? span(text) : span(placeholder, theme.subtle)], area.width);
  if (field.refused) {
    const words = ` Over ${MAX_FIELD_LENGTH} characters: not taken `;
    frame.write(area.x, area.y, [span(words, { ...theme.error, inverse: true })], area.width);
  }
  if (active) frame.cursor = { x: area.x + column, y: area.y };
}

/** Fills the selected row, under its own colours. */
export function highlight({ frame, theme: { selection } }: Scene, area: Rect): void {
  frame.restyle(area, (style) => ({
    ...style,
    ...selection,
    dim: undefined,
    fg: style.fg === selection.bg ? undefined : style.fg,
  }));
}

/** The bar shows the selection where there is no colour to fill it with. */
export const gutter = ({ theme }: Pick<Scene, "theme">, selected: boolean) => span(selected ? "▌" : " ", theme.key);

/** The first of `count` rows to show so that the chosen one is among them. */
export function firstShown(chosen: number, count: number, rows: number): number {
  return Math.max(0, Math.min(chosen - (rows >> 1), count - rows));
}
