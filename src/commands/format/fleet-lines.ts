// The compact list of a fleet: what Pi's widget and `radar ls --watch` both draw.

import { byUrgency, STATUSES, type Status } from "../../model/status.ts";
import { type ContextFill, costWords, fillWords, type Usage } from "../../model/usage.ts";
import { clip, pad, sanitise, textWidth } from "../../terminal/text.ts";

export interface FleetRow {
  agent_id: string;
  model: string | null;
  status: Status;
  started_at: string;
  ended_at: string | null;
  activity: string | null;
  usage?: Usage | null | undefined;
  context?: ContextFill | null | undefined;
}

export interface FleetView {
  columns: number;
  lines: number;
  now: number;
  /** Colours a row's icon. */
  paint?(status: Status, icon: string): string;
}

const ICONS: Record<Status, string> = {
  blocked: "◐",
  failed: "✗",
  completed: "✔",
  running: "●",
  starting: "⠋",
  unknown: "?",
  idle: "◉",
  stopped: "○",
};
const WORDS: Record<Status, string> = {
  blocked: "Needs input",
  failed: "Failed",
  completed: "Completed",
  running: "Running",
  starting: "Starting",
  unknown: "Unknown",
  idle: "Idle",
  stopped: "Stopped",
};
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BUSY_REDRAW_MS = 3000;
const IDLE_REDRAW_MS = 15_000;
const MAX_CELL = 24;
/** Narrower than this, the model gives way to the activity. */
const MODEL_COLUMNS = 50;
/** And narrower than this, the context and the cost. */
const USAGE_COLUMNS = 60;

/** How soon the times need drawing again. Changes are pushed, so with no rows it is never. */
export function redrawMs(rows: readonly FleetRow[]): number | null {
  if (rows.length === 0) return null;
  return rows.some(({ status }) => status === "running" || status === "starting") ? BUSY_REDRAW_MS : IDLE_REDRAW_MS;
}

/** `45s`, `2m 14s`, `3h 5m`. */
function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return hours > 0 ? `${hours}h ${minutes}m` : minutes > 0 ? `${minutes}m ${seconds % 60}s` : `${seconds}s`;
}

function shortModel(model: string | null): string {
  return /opus|sonnet|haiku/.exec(model ?? "")?.[0] ?? model?.split("/").at(-1) ?? "-";
}

function activityOf({ status, activity }: FleetRow): string {
  if (!activity) return WORDS[status];
  return status === "running" ? activity : `${WORDS[status]}: ${activity}`;
}

function restOf(hidden: readonly FleetRow[]): string {
  const counts = STATUSES.flatMap((status) => {
    const count = hidden.filter((row) => row.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  return `+${hidden.length} more: ${counts.join(", ")}`;
}

/** The most urgent first, and a count of those that do not fit. `width` is a line's, less any colour. */
export function fleetLines(rows: readonly FleetRow[], view: FleetView): { text: string; width: number }[] {
  const { columns, lines, now, paint = (_status, icon) => icon } = view;
  const ordered = byUrgency(rows);
  const shown = ordered.length > lines ? ordered.slice(0, Math.max(0, lines - 1)) : ordered;
  const cellWidth = Math.max(4, Math.min(MAX_CELL, Math.floor(columns / 3)));
  const withUsage = columns >= USAGE_COLUMNS && shown.some(({ usage, context }) => usage ?? context);
  const cells = shown.map((row) =>
    [
      row.agent_id,
      ...(columns >= MODEL_COLUMNS ? [shortModel(row.model)] : []),
      elapsed((row.ended_at ? Date.parse(row.ended_at) : now) - Date.parse(row.started_at)),
      ...(withUsage ? [row.context ? fillWords(row.context) : "-", row.usage ? costWords(row.usage) : "-"] : []),
    ].map((cell) => clip(sanitise(cell), cellWidth)),
  );
  const widths = (cells[0] ?? []).map((_cell, at) => Math.max(...cells.map((row) => textWidth(row[at] ?? ""))));
  const frame = SPINNER[Math.floor(now / BUSY_REDRAW_MS) % SPINNER.length] ?? ICONS.starting;
  const drawn = shown.map((row, index) => {
    const aligned = (cells[index] ?? []).map((cell, at) => pad(cell, widths[at] ?? 0));
    const words = clip(` ${[...aligned, sanitise(activityOf(row))].join("  ")}`, columns - 1);
    const icon = paint(row.status, row.status === "starting" ? frame : ICONS[row.status]);
    return { text: icon + words, width: 1 + textWidth(words) };
  });
  if (shown.length === ordered.length) return drawn;
  const rest = clip(restOf(ordered.slice(shown.length)), columns);
  return [...drawn, { text: rest, width: textWidth(rest) }];
}
