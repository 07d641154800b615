import type { Screen } from "./types.ts";

// A control sequence (group 1 holds SGR parameters), an OSC string such as a link, or a character set shift.
const ESCAPE = /\x1b\[([\d;:]*)m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|[\x0e\x0f\x1b]/g;

function faintAfter(parameters: string, wasFaint: boolean): boolean {
  const codes = parameters.split(";");
  let faint = wasFaint;
  for (let at = 0; at < codes.length; at++) {
    const code = Number(codes[at]);
    if (code === 2) faint = true;
    else if (code === 0 || code === 22) faint = false;
    // A colour's own arguments follow it, and may well be 0 or 2.
    else if (code === 38 || code === 48 || code === 58) at += codes[at + 1] === "5" ? 2 : 4;
  }
  return faint;
}

/** Turns the output of `capture-pane -e -p` into a screen. Styles carry over from row to row. */
export function screenFromCapture(title: string, styledText: string): Screen {
  const lines: string[] = [];
  const solidLines: string[] = [];
  let faint = false;
  for (const row of styledText.replace(/\r?\n$/, "").split("\n")) {
    let plain = "";
    let solid = "";
    // Splitting on a pattern with one group alternates text and that group.
    for (const [at, piece] of row.split(ESCAPE).entries()) {
      if (at % 2 === 0) {
        plain += piece;
        solid += faint ? " ".repeat(piece.length) : piece;
      } else if (piece !== undefined) faint = faintAfter(piece, faint);
    }
    lines.push(plain.trimEnd());
    solidLines.push(solid.trimEnd());
  }
  return { title, lines, solidLines };
}
