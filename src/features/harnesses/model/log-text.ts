// A terminal's raw output as lines to read. It is no emulator: a program that redraws shows each thing that it drew.

const STRING = /\x1b[\]P^_X][^\x07\x1b\n]*(?:\x07|\x1b\\)?/g;
const SEQUENCE = /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[ -/]*[0-~]/g;
/** Stands for a move to another row, which ends a line without making an empty one. */
const MOVE = "\v";
const WIDEST_GAP = 200;

function replacement(_sequence: string, parameters?: string, final?: string): string {
  if (final === "C") return " ".repeat(Math.min(Number(parameters) || 1, WIDEST_GAP));
  if (final === "G") return (Number(parameters) || 1) === 1 ? "\r" : " ";
  return final && "ABEFHdf".includes(final) ? MOVE : "";
}

/** Of a line that was written over, as by a progress bar, the last writing stays. */
function lastWriting(line: string): string {
  const written = line.split("\r").findLast((part) => part.trim() !== "") ?? "";
  return written.replace(/[^\P{Cc}\t]/gu, "").trimEnd();
}

export function logLines(raw: string): string[] {
  const lines = raw.replace(STRING, "").replace(SEQUENCE, replacement).split("\n");
  return lines.flatMap((line, index) => {
    const rows = line.split(MOVE).map(lastWriting);
    return rows.length === 1 && index < lines.length - 1 ? rows : rows.filter((row) => row !== "");
  });
}

/** What a later reading of a pane's history has after the longest stretch that it shares with an earlier one. */
export function linesAfter(earlier: readonly string[], later: readonly string[]): string[] {
  let shared = 0;
  for (let dropped = 0; dropped < earlier.length - shared; dropped++) {
    let length = 0;
    while (length < later.length && earlier[dropped + length] === later[length]) length++;
    shared = Math.max(shared, length);
  }
  return later.slice(shared);
}
