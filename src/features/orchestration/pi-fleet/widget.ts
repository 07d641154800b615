// The Fleet widget above Pi's editor.
import { type FleetRow, fleetLines, redrawMs } from "../../../commands/format/fleet-lines.ts";
import type { Status } from "../../../model/status.ts";
import { clip, textWidth } from "../../../terminal/text.ts";
import type { Context, Theme } from "./host.ts";

const KEY = "radar-fleet";
/** Its two borders included. */
const MAX_LINES = 8;
const MAX_COLUMNS = 100;
const MIN_COLUMNS = 12;

const COLOURS: Record<Status, string> = {
  blocked: "warning",
  failed: "error",
  completed: "success",
  running: "accent",
  starting: "accent",
  unknown: "muted",
  idle: "muted",
  stopped: "muted",
};

/** Pi ends with an error if a line is wider than it was asked for. */
export function widgetLines(
  rows: readonly FleetRow[],
  title: string,
  width: number,
  now: number,
  theme: Theme,
): string[] {
  if (width < MIN_COLUMNS || rows.length === 0) return [];
  const columns = Math.min(width, MAX_COLUMNS) - 4;
  const paint = (status: Status, icon: string): string => theme.fg(COLOURS[status], icon);
  const lines = fleetLines(rows, { columns, lines: MAX_LINES - 2, now, paint });
  const heading = clip(title, columns - 2);
  const inner = Math.max(textWidth(heading) + 2, ...lines.map((line) => line.width));
  const edge = (text: string): string => theme.fg("dim", text);
  return [
    edge(`┌─ ${heading} ${"─".repeat(inner - textWidth(heading) - 1)}┐`),
    ...lines.map((line) => `${edge("│")} ${line.text}${" ".repeat(inner - line.width)} ${edge("│")}`),
    edge(`└${"─".repeat(inner + 2)}┘`),
  ];
}

export class Widget {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly ui: Context["ui"]) {}

  /** `stale`: the daemon is away, and these are the rows as they were last heard. */
  show(rows: readonly FleetRow[], stale = false): void {
    clearTimeout(this.timer);
    const ms = stale ? null : redrawMs(rows);
    const now = Date.now();
    const shown = stale ? rows.map((row): FleetRow => ({ ...row, status: "unknown", activity: null })) : rows;
    const make = (_tui: unknown, theme: Theme) => {
      // Pi asks for the lines at every frame of its own.
      let drawn: { width: number; lines: string[] } | undefined;
      return {
        render(width: number): string[] {
          try {
            const title = stale ? "Fleet: no daemon" : "Fleet";
            if (drawn?.width !== width) drawn = { width, lines: widgetLines(shown, title, width, now, theme) };
            return drawn.lines;
          } catch {
            return [];
          }
        },
        invalidate(): void {
          drawn = undefined;
        },
      };
    };
    try {
      this.ui.setWidget(KEY, rows.length > 0 ? make : undefined);
      if (ms !== null) this.timer = setTimeout(() => this.show(rows), ms).unref();
    } catch {
      // Its session has been replaced.
    }
  }
}
