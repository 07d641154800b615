// Crush's dialogs float over its screen in a frame, with the input box still drawn behind them.
import { lastRow, NO_LAYOUT, trimRows } from "../../model/screen/rows.ts";
import type { Choice, Layout, Screen } from "../../model/screen/types.ts";

const FRAME_TOP = /╭─+╮/;
const HEADING = /^ *(\S.*?) ╱{3}/;
/** Only characters of one column stand before the frame, so its place in the row is its column. */
const IN_REPLY = /^[ -~│●◇]{3,}╭/;
/** A row with none of these is no longer than the pane is wide. */
const NO_WIDTH = /[\p{M}\p{Cf}\u{10000}-\u{10ffff}]/u;
/** Each button has a key of its own, which does not depend on the selection. That shows only as colour. */
const BUTTON_KEYS: Record<string, string> = { Allow: "a", "Allow for Session": "s", Deny: "d", "Yep!": "y", Nope: "n" };
const PERMISSION_BUTTONS = /^ *Allow(?: {2,}Allow for Session {2,}Deny)?$/;
const YEP_NOPE = /^ *Yep! +Nope$/;
const SCROLL_BAR = / [┃│]$/;

/** The rows inside the frame that starts on this row. A wide character to its left moves an edge back in the string. */
function framed(lines: readonly string[], top: number, left: number, width: number): string[] {
  const rows: string[] = [];
  for (const row of lines.slice(top + 1)) {
    const start = row.lastIndexOf("│", left);
    const end = row.lastIndexOf("│", start + width - 1);
    if (start < 0 || end <= start || row[left] === "╰") break;
    rows.push(row.slice(start + 2, end).trimEnd());
  }
  return rows;
}

function floatingPanel(lines: readonly string[]): string[] | null {
  for (let top = lines.length - 1; top >= 0; top--) {
    const edge = FRAME_TOP.exec(lines[top] ?? "");
    if (!edge) continue;
    const [left, width] = [edge.index, edge[0].length];
    // A frame that a reply quotes is not centred.
    const isOffCentre = lines.slice(top).some((row) => row.length > 2 * left + width + 2 && !NO_WIDTH.test(row));
    if (isOffCentre && IN_REPLY.test(lines[top] ?? "")) continue;
    const rows = trimRows(framed(lines, top, left, width));
    if (rows.length === 0) continue;
    const isDetails = / ctrl\+d close$/.test(lines[top - 1] ?? "");
    if (isDetails || HEADING.test(rows[0] ?? "") || rows.some((row) => YEP_NOPE.test(row))) return rows;
  }
  return null;
}

function withButtons(panel: string[], start: number, labels: string[], cut = false): Layout {
  const choices = labels.map((label): Choice => ({ label, number: null, selected: null, key: BUTTON_KEYS[label] }));
  return { ...NO_LAYOUT, panel, list: { choices, start }, traits: { across: true, ownKeys: true, cut } };
}

function permission(rows: string[]): Layout {
  const panel = rows.map((row) => row.replace(SCROLL_BAR, "").trimEnd());
  const buttons = lastRow(panel, PERMISSION_BUTTONS);
  if (buttons < 0) return { ...NO_LAYOUT, panel, list: { choices: [], start: panel.length } };
  const body = trimRows(panel.slice(panel.indexOf("", 2), buttons));
  const cut = body.length === 0 || rows.some((row) => SCROLL_BAR.test(row)) || body.some((row) => row.endsWith("…"));
  return withButtons(panel, buttons, ["Allow", "Allow for Session", "Deny"], cut);
}

/** Null if no dialog is open. */
export function dialogLayout({ lines }: Screen): Layout | null {
  const floating = floatingPanel(lines);
  // Its offer to write AGENTS.md has the screen to itself. In a short pane the buttons are out of sight.
  const offer = lines.some((row) => row.startsWith(" :::"))
    ? -1
    : lastRow(lines, /^ {2}Would you like to initialize this/);
  if (!floating && offer < 0) return null;
  const panel = floating?.with(0, HEADING.exec(floating[0] ?? "")?.[1] ?? floating[0] ?? "") ?? lines.slice(offer);
  if (panel[0] === "Permission Required") return permission(panel);
  const buttons = lastRow(panel, YEP_NOPE);
  if (buttons >= 0 || !floating) return withButtons(panel, buttons < 0 ? panel.length : buttons, ["Yep!", "Nope"]);
  return { ...NO_LAYOUT, panel, list: { choices: [], start: panel.length } };
}
