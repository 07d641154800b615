// Cline's pickers float in the middle of the screen with no frame, and its input box stays in sight beneath them.
// So one is known by its row of key hints, and by the blank column at its left, which cuts through the conversation.
import { trimRows } from "../../model/screen/rows.ts";

const HINTS = /(?<= )(?:(?:Press )?Enter\b|Esc\b|Type to |↑\/↓ |←\/→ |Tab\b|Space |Arrow keys |R to |Y\/Enter )/g;
/** The last of the hints, which may wrap at any word. */
const ESC_HINT =
  /(?:^|, |\/|or | {2})Esc(?:\/Enter)? (?:to )?(?:close|go back|back|cancel|dismiss|keep|stay)[\w ]{0,24}$/;
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uff00-\uff60✨✅❌]/g;
/** The least that one has above its hints, with its padding. */
const MIN_ROWS = 4;
/** One that is tall reaches into the footer, where nothing else has such hints. */
const FOOTER_ROWS = 3;

/** The rows of the picker that is open, if one is. A reply that ends in those very hints can pass for one. */
export function overlayIn(lines: readonly string[]): string[] | null {
  if (!lines.some((row) => row.includes("Esc"))) return null;
  // One character for each cell.
  const rows = lines.map((row) => row.replace(WIDE, "$&\0"));
  // Before the first prompt no row is as wide as the screen, but the rules of the input box are centred.
  const width = rows.reduce((most, row) => Math.max(most, row.length + (/^ +(?=─.*─$)/.exec(row)?.[0].length ?? 0)), 0);
  for (let at = rows.length - 1; at >= Math.max(MIN_ROWS, rows.length / 2 - 1); at--) {
    for (const { index: left } of rows[at]?.matchAll(HINTS) ?? []) {
      if (left < 2 || left > width / 2) continue;
      const inside = (row = ""): string => row.slice(left, width - left).trimEnd();
      // The rules of the input box can show through it.
      const hasEdge = (row = ""): boolean => /[ ─]/.test(row[left - 1] ?? " ");
      const end = [at + 1, at + 2].find((to) => ESC_HINT.test(rows.slice(at, to).map(inside).join(" ")));
      if (end === undefined) continue;
      const isFramed = rows.slice(at - MIN_ROWS, end + 1).every(hasEdge) && !/\w/.test(inside(rows[end]));
      if (!isFramed && end <= rows.length - FOOTER_ROWS) continue;
      let top = at - MIN_ROWS;
      while (top > Math.max(0, rows.length - end) && hasEdge(rows[top - 1])) top--;
      return trimRows(rows.slice(top, end).map((row) => inside(row).replaceAll("\0", "")));
    }
  }
  return null;
}
