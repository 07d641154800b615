// A pane's live screen, cropped to an area.
import type { Peek, Target } from "../../protocol/screens.ts";
import type { Rect, Size } from "../../terminal/frame.ts";
import { styledLines } from "../../terminal/sgr.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { answerTo, failureOf, want } from "../requests.ts";
import type { Dashboard, Scene, Want } from "../state.ts";
import { reflowed } from "./reflow.ts";
import { paragraph } from "./shapes.ts";

/** How long the selection must rest before a pane is resized for it. */
const SETTLED_MS = 500;

const parsed = new WeakMap<Peek, Line[]>();

const pidOf = ({ agents }: Dashboard, target: Target): number | null | undefined =>
  "agent" in target ? agents.get(target.agent)?.pid : null;

export const peekAt = (state: Dashboard, target: Target): Want<"radar.screen.peek"> =>
  want("radar.screen.peek", target, {
    everyMs: 0,
    follow: ({ peek }) => ({ after: peek.digest }),
    tag: pidOf(state, target),
  });

export function fitting(state: Dashboard, target: Target, { width: columns, height: rows }: Size): Want[] {
  const pid = pidOf(state, target);
  if (columns < 1 || rows < 1 || ("agent" in target && !pid)) return [];
  return [want("radar.screen.fit", { ...target, columns, rows }, { afterMs: SETTLED_MS, tag: pid })];
}

function linesOf(peek: Peek): Line[] {
  const lines = parsed.get(peek) ?? styledLines(peek.text);
  parsed.set(peek, lines);
  return lines;
}

/** Returns the pane's size in words, if the area cannot show all of it. The last row that `isSought` is kept in view. */
export function drawPeek(
  { frame, state, theme }: Scene,
  target: Target,
  area: Rect,
  isSought?: (row: string) => boolean,
  arrange: (lines: readonly Line[], area: Size) => readonly Line[] = (lines) => lines,
): string | null {
  const wanted = peekAt(state, target);
  const peek = answerTo(state, wanted)?.peek;
  if (!peek) {
    frame.writeLines(area, paragraph(failureOf(state, wanted) ?? "", area.width, area.height, theme.subtle));
    return null;
  }
  const lines = arrange(linesOf(peek), area);
  // The input box and any dialog are at the bottom of what an agent has drawn.
  const end = lines.findLastIndex((line) => line.some(({ text }) => text.trim() !== "")) + 1;
  const sought = isSought ? lines.findLastIndex((line) => isSought(line.map(({ text }) => text).join(""))) : -1;
  const first = Math.max(0, Math.min(end - area.height, sought < 0 ? end : sought));
  for (const [row, line] of lines.slice(first, first + area.height).entries())
    frame.crop(area.x, area.y + row, line, area.width);
  const { size } = peek;
  if (!size && end === 0 && area.height > 0)
    frame.write(area.x, area.y, [span("It left no screen.", theme.subtle)], area.width);
  if (!size || state.source.status !== "current") frame.restyle(area, () => theme.subtle);
  return size && (size.columns > area.width || end > area.height) ? `${size.columns}×${size.rows}` : null;
}

/** The same with whole lines, for an area that may be smaller than the pane. */
export const drawWrappedPeek = (scene: Scene, target: Target, area: Rect): string | null =>
  drawPeek(scene, target, area, undefined, reflowed);
