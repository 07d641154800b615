// Marks move many times a second, so a step changes their cells in the frame on show and lays nothing out.
import type { Point } from "../../terminal/frame.ts";

export interface Motion extends Point {
  frames: string;
}

export function glyphsAt(motions: readonly Motion[], now: number, stepMs: number): (Point & { glyph: string })[] {
  const step = Math.floor(now / stepMs);
  return motions.map(({ x, y, frames }) => ({ x, y, glyph: frames.charAt(step % frames.length) }));
}

export function nextStepAt(motions: readonly Motion[], now: number, stepMs: number): number {
  return motions.length === 0 ? Number.POSITIVE_INFINITY : (Math.floor(now / stepMs) + 1) * stepMs;
}
