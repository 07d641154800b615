// A line beneath an agent's row.

import { joinLines, type Line, lineWidth, type Span, span } from "../../terminal/spans.ts";
import { clip, textWidth } from "../../terminal/text.ts";
import { GAP } from "../columns.ts";
import type { Note, Scene } from "../state.ts";
import { SEPARATOR } from "./shapes.ts";

/** Cut shorter than this, a text says nothing. */
const MIN_PART_COLUMNS = 16;

export const noteSpan = ({ clock, theme }: Pick<Scene, "clock" | "theme">, { text, ink }: Note): Span =>
  span(typeof text === "string" ? text : text(clock), theme[ink]);

/** Short parts stay whole, and the long ones share the rest. Where that is too little, the last go. */
function shared(parts: readonly Span[], columns: number): Span[] {
  const widths = parts.map(({ text }) => textWidth(text));
  let [room, left] = [columns - SEPARATOR.length * (parts.length - 1), parts.length];
  for (const width of widths.toSorted((a, b) => a - b)) {
    if (width * left > room) break;
    [room, left] = [room - width, left - 1];
  }
  if (left === 0) return [...parts];
  const share = Math.floor(room / left);
  if (share < MIN_PART_COLUMNS && parts.length > 1) return shared(parts.slice(0, -1), columns);
  return parts.map(({ text, style }) => ({ text: clip(text, Math.max(0, share)), style }));
}

/** Its tags stand at the right, in up to half of the line, or in what a question or an error leaves of it. */
export function noteLine(scene: Scene, note: Note, columns: number): Line {
  const spans = (notes: readonly Note[]): Span[] =>
    notes.map((one) => noteSpan(scene, one)).filter(({ text }) => text !== "");
  const dotted = (items: readonly Span[]): Line =>
    joinLines(
      items.map((item) => [item]),
      span(SEPARATOR, scene.theme.subtle),
    );
  const [parts, tags] = [spans(note.parts ?? [note]), spans(note.tags ?? [])];
  if (parts.length === 0) return dotted(tags);
  const forTags = Math.max(
    columns - lineWidth(dotted(parts)) - GAP,
    note.ink === "blocked" || note.ink === "error" ? 0 : columns >> 1,
  );
  while (tags.length > 0 && lineWidth(dotted(tags)) > forTags) tags.pop();
  const right = dotted(tags);
  const left = dotted(shared(parts, columns - (tags.length > 0 ? lineWidth(right) + GAP : 0)));
  if (tags.length === 0) return left;
  return [...left, span(" ".repeat(Math.max(1, columns - lineWidth(left) - lineWidth(right)))), ...right];
}
