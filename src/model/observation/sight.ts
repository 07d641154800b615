import type { ScreenReading } from "../screen/types.ts";

/** The latest reading of a pane, and the times that say how new and how steady it is. */
export interface Sight {
  reading: ScreenReading;
  /** The last look. */
  seenAt: number;
  /** The last look that found any cell changed. */
  drawnAt: number;
  /** The last look that found the activity changed. */
  since: number;
  /** The last look that found the activity or the transcript changed. */
  movedAt: number;
  /** The last moments at which it may still have shown work, or a dialog. */
  workingUntil: number;
  blockedUntil: number;
}

export function nextSight(last: Sight | null, reading: ScreenReading, redrawn: boolean, now: number): Sight {
  const was = last?.reading.activity;
  const sameActivity = last !== null && was === reading.activity;
  const shown = [was, reading.activity];
  return {
    reading,
    seenAt: now,
    drawnAt: last && !redrawn ? last.drawnAt : now,
    since: sameActivity ? last.since : now,
    movedAt: sameActivity && last.reading.transcript === reading.transcript ? last.movedAt : now,
    workingUntil: shown.includes("working") ? now : (last?.workingUntil ?? 0),
    blockedUntil: shown.includes("blocked") ? now : (last?.blockedUntil ?? 0),
  };
}

/** After the clock was set back. */
export function rewoundSight({ reading, ...times }: Sight, ms: number): Sight {
  return { reading, ...(Object.fromEntries(Object.entries(times).map(([key, at]) => [key, at - ms])) as typeof times) };
}
