// Marks move many times a second, so a step changes their cells in a finished drawing and lays nothing out.
import type { Frame, Point } from "../../terminal/frame.ts";

const STEP_MS = 125;

export interface Motion extends Point {
  /** The still mark that was drawn in this cell. */
  mark: string;
  frames: string;
}

export interface Drawing {
  frame: Frame;
  motions: readonly Motion[];
  /** When time alone will call for a new drawing. Infinite if it never will. */
  expiresAt: number;
}

/** The drawing as it looks at `now`, and when that will next change. */
export function animate({ frame, motions, expiresAt }: Drawing, now: number): { frame: Frame; changesAt: number } {
  // A dialog may have been drawn over a mark.
  const showing = motions.filter((motion) => frame.glyphAt(motion) === motion.mark);
  if (showing.length === 0) return { frame, changesAt: expiresAt };
  const step = Math.floor(now / STEP_MS);
  return {
    frame: frame.withGlyphs(showing.map(({ x, y, frames }) => ({ x, y, glyph: frames.charAt(step % frames.length) }))),
    changesAt: Math.min(expiresAt, (step + 1) * STEP_MS),
  };
}
