import type { Screen } from "./types.ts";

// A control sequence (group 1 holds SGR parameters), an OSC string such as a link, or a character set shift.
const ESCAPE = /\x1b\[([\d;:]*)m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|[\x0e\x0f\x1b]/g;

interface Style {
  faint: boolean;
  inverse: boolean;
  background: string;
  colour: string;
}

function applySgr(style: Style, parameters: string): void {
  const codes = parameters.split(";");
  for (let at = 0; at < codes.length; at++) {
    const code = Number(codes[at]);
    if (code === 0 || code === 2 || code === 22) style.faint = code === 2;
    if (code === 0 || code === 7 || code === 27) style.inverse = code === 7;
    // A colour's own arguments follow it, and may well be 0, 2 or 7.
    const extra = code === 38 || code === 48 || code === 58 ? (codes[at + 1] === "5" ? 2 : 4) : 0;
    if (code === 0 || code === 49) style.background = "";
    else if (/^(4|10)\d$/.test(String(code))) style.background = codes.slice(at, at + extra + 1).join(";");
    if (code === 0 || code === 39) style.colour = "";
    else if (/^[39]\d$/.test(String(code))) style.colour = codes.slice(at, at + extra + 1).join(";");
    at += extra;
  }
}

/** Turns the output of `capture-pane -e -p` into a screen. Styles carry over from row to row. */
export function screenFromCapture(title: string, styledText: string): Screen {
  const lines: string[] = [];
  const solidLines: string[] = [];
  const style: Style = { faint: false, inverse: false, background: "", colour: "" };
  const fills: { end: number; background: string; colour: string }[][] = [];
  for (const row of styledText.replace(/\r?\n$/, "").split("\n")) {
    let plain = "";
    let solid = "";
    let afterCursor = false;
    const fill: (typeof fills)[number] = [];
    fills.push(fill);
    // Splitting on a pattern with one group alternates text and that group, which may be undefined.
    for (const [at, piece] of row.split(ESCAPE).entries()) {
      if (at % 2 === 1) {
        if (piece !== undefined) applySgr(style, piece);
      } else if (piece !== "") {
        // A program that draws its own cursor draws it solid, over the first letter of a faint suggestion.
        if (style.faint && afterCursor) solid = `${solid.slice(0, -1)} `;
        plain += piece;
        fill.push({ end: plain.length, background: style.background, colour: style.colour });
        solid += style.faint ? " ".repeat(piece.length) : piece;
        afterCursor = style.inverse && piece.length === 1;
      }
    }
    lines.push(plain.trimEnd());
    solidLines.push(solid.trimEnd());
  }
  const backgroundAt = (row: number, index: number): string =>
    fills[row]?.find(({ end }) => index < end)?.background ?? "";
  const colourAt = (row: number, index: number): string => fills[row]?.find(({ end }) => index < end)?.colour ?? "";
  return { title, lines, solidLines, backgroundAt, colourAt };
}
