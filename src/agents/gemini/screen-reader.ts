// Gemini's layout for screen readers: no frames, the footer above the live area, and words in place of marks.
import { lastRow, NO_LAYOUT, trimRows } from "../../model/screen/rows.ts";
import type { Layout, Screen } from "../../model/screen/types.ts";

const FRAMED = /^ ?[▄▀─╭│╰]/;
const NOTE = /^You are currently in screen reader/;
const FOOTER = /^workspace \(\/directory\)/;
const MODE = /Shift\+Tab to|shell mode enabled|^YOLO\b|\? for shortcuts$/i;
const INPUT = /^(?:[>*]|Shell mode|Accepting edits|YOLO mode|Plan mode)(?: +|$)/;
const PLACEHOLDER = /^Type your (?:message|shell command)(?: or @\S*)?$/;
const HEADING = /^(?:\? +\w+ {2}|Answer Questions$|Action Required$|Ready to start implementation\?$)/;
const CHECKED = /^\(checked\) /;

function panelLayout(lines: readonly string[]): Layout {
  const heading = lastRow(lines, HEADING);
  const footer = lastRow(lines, FOOTER);
  const top = heading > Math.max(footer, lastRow(lines, /^User: /)) ? heading : Math.max(0, footer);
  const rows = lines.slice(top).map((row) => row.replace(CHECKED, "● ").replace(/^(?=\d+\. )/, "  "));
  // A short command is also its own description.
  const panel = rows
    .join("\n")
    .replace(/^(\? +Shell +)([\s\S]+)\n\2\n/, "$1$2\n")
    .split("\n");
  const obstacle = "is in screen reader mode, in which it does not show the choices of a question";
  const unlisted = panel[0] === "Answer Questions" && !lines.some((row) => CHECKED.test(row));
  const traits = { cut: top !== heading, ...(unlisted && { unlisted: obstacle }) };
  return { ...NO_LAYOUT, transcript: lines.slice(0, top), panel, traits };
}

/** Null unless the screen is in this layout. */
export function screenReaderLayout({ lines }: Screen): Layout | null {
  if (lines.some((row) => FRAMED.test(row))) return null;
  const input = lines.findLastIndex(
    (row, at) =>
      INPUT.test(row) &&
      lines
        .slice(0, at)
        .slice(-2)
        .some((r) => MODE.test(r)),
  );
  const asks = Math.max(lastRow(lines, CHECKED), lastRow(lines, /^Answer Questions$/));
  if (asks > input) return panelLayout(lines);
  if (input < 0) return null;

  const typed = [lines[input]?.replace(INPUT, ""), ...lines.slice(input + 1)].join("\n");
  const draft = PLACEHOLDER.test(typed.replace(/\s+/g, " ")) ? "" : typed;
  const ends = [lastRow(lines, NOTE, input), lastRow(lines, FOOTER, input), input - 2];
  const transcript = trimRows(lines.slice(0, Math.max(0, ends.find((at) => at >= 0) ?? 0)));
  const item = lastRow(transcript, /^(?:[✕⚠] |ℹ (?! ?This request failed)|User: |Model: )/);
  return {
    transcript,
    notice: transcript.slice(Math.max(0, item)).map((row) => row.replace(/^Model: /, "✦ ")),
    status: lines.slice(Math.max(0, input - 3), input).filter((row) => /\(esc to cancel|^\? for shortcuts$/.test(row)),
    draft: lines[input]?.startsWith("Shell mode") ? `!${draft}` : draft,
    footer: lines.slice(transcript.length, input),
    panel: null,
  };
}
