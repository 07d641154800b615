// A screen as a text file: `title: …`, its rows, and after them, if Radar saved it, a line and a report in JSON.
import { isTable } from "../values.ts";
import type { Screen } from "./types.ts";

const REPORT_LINE = "--- saved by radar agent explain ---";

/** `ROW START END`, and for a background its colour. Styles hold no text, so what a person blanks out of a row is gone. */
const SPAN = /^(\d+) (\d+) (\d+)(?: ([\d;:]+))?$/;

function spansOf(lines: readonly string[], styleAt: (row: number, index: number) => string | null): string[] {
  return lines.flatMap((line, row) => {
    const spans: string[] = [];
    for (let [start, end] = [0, 1]; start < line.length; end++) {
      const style = styleAt(row, start);
      if (end < line.length && styleAt(row, end) === style) continue;
      if (style !== null) spans.push(`${row} ${start} ${end} ${style}`.trim());
      start = end;
    }
    return spans;
  });
}

/** What the rules may read of a capture's styles. */
export function stylesOf({ lines, solidLines, backgroundAt, colourAt }: Screen): Record<string, string> {
  if (!solidLines || !backgroundAt) return {};
  const isFaint = (row: number, index: number): boolean => (solidLines[row]?.[index] ?? " ") !== lines[row]?.[index];
  return {
    faint: spansOf(lines, (row, index) => (isFaint(row, index) ? "" : null)).join(","),
    backgrounds: spansOf(lines, (row, index) => backgroundAt(row, index) || null).join(","),
    colours: spansOf(lines, (row, index) => colourAt?.(row, index) || null).join(","),
  };
}

function withStyles(screen: Screen, { faint, backgrounds, colours }: Record<string, unknown>): Screen {
  if (typeof faint !== "string" || typeof backgrounds !== "string") return screen;
  const styleIn = (text: string) => {
    const rows = screen.lines.map(() => [] as { start: number; end: number; style: string }[]);
    for (const [, row, start, end, style = ""] of text.split(",").map((span) => SPAN.exec(span) ?? []))
      rows[Number(row)]?.push({ start: Number(start), end: Number(end), style });
    return rows;
  };
  const [blanks, fills] = [styleIn(faint), styleIn(backgrounds)];
  const solidLines = screen.lines.map((line, row) => {
    let solid = "";
    for (const { start, end } of blanks[row] ?? [])
      solid = (solid + line.slice(solid.length, start)).padEnd(Math.min(end, line.length));
    return (solid + line.slice(solid.length)).trimEnd();
  });
  const lookUpIn =
    (rows: typeof fills) =>
    (row: number, index: number): string =>
      rows[row]?.find(({ start, end }) => start <= index && index < end)?.style ?? "";
  const colourAt = lookUpIn(styleIn(typeof colours === "string" ? colours : ""));
  return { ...screen, solidLines, backgroundAt: lookUpIn(fills), colourAt };
}

export function savedText({ title, lines }: Screen, report: object): string {
  return [`title: ${title}`, ...lines, REPORT_LINE, JSON.stringify(report, null, 2), ""].join("\n");
}

function reportIn(lines: readonly string[]): Record<string, unknown> | null {
  try {
    const report: unknown = JSON.parse(lines.join("\n"));
    return isTable(report) ? report : null;
  } catch {
    return null;
  }
}

/** The title's line is optional. */
export function parseSaved(text: string): { screen: Screen; report: Record<string, unknown> | null } {
  let lines = text
    .replace(/^\ufeff/, "")
    .split(/\r\n?|\n/)
    .map((row) => row.trimEnd());
  const at = lines.lastIndexOf(REPORT_LINE);
  const report = at < 0 ? null : reportIn(lines.slice(at + 1));
  // Styles count the characters as the agent drew them.
  lines = report ? lines.slice(0, at) : lines.map((row) => row.normalize("NFC"));
  const title = /^title:(?: |$)/.test(lines[0] ?? "") ? (lines.shift() ?? "").slice("title:".length).trim() : "";
  while (lines.at(-1) === "") lines.pop();
  return { screen: withStyles({ title, lines }, report ?? {}), report };
}

export const parseSavedScreen = (text: string): Screen => parseSaved(text).screen;
