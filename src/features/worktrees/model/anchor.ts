// Finds a commented line again, in a file that has changed.

const REACH = 3;
/** Lines are compared by this much of their start. */
const COMPARED = 300;

export interface Anchor {
  line: number;
  /** The line, with three on each side. Null is not known. */
  around: (string | null)[];
  /** No other line of the file was like it. */
  unique: boolean;
}

/** Indentation does not count, so that a comment stays with code that was wrapped in a block. */
const gist = (text = ""): string => text.trim().slice(0, COMPARED);

/** `lines` may be of a later version than the one that was read, and then only the quote is known. */
export function anchorAt(lines: readonly string[], line: number, quote: string): Anchor {
  const own = gist(quote);
  const isThere = line <= lines.length && gist(lines[line - 1]) === own;
  const near = (offset: number): string | null => (isThere ? gist(lines[line - 1 + offset]) : null);
  const around = Array.from({ length: 2 * REACH + 1 }, (_, index) => (index === REACH ? own : near(index - REACH)));
  return { line, around, unique: lines.filter((one) => gist(one) === own).length === 1 };
}

/** Null if it was changed or deleted. A line that has doubles, such as `}`, must also have kept half its neighbours. */
export function findLine(lines: readonly string[], { line, around, unique }: Anchor): number | null {
  const alike = lines.flatMap((text, index) => (gist(text) === around[REACH] ? index + 1 : []));
  if (unique && alike.length === 1) return alike[0] ?? null;
  const neighbours = around.flatMap((text, index) => (text && index !== REACH ? { text, offset: index - REACH } : []));
  let best: { at: number; score: number } | null = null;
  for (const at of alike) {
    const score = neighbours.filter(({ text, offset }) => gist(lines[at - 1 + offset]) === text).length;
    if (neighbours.length === 0 ? at !== line : score * 2 < neighbours.length) continue;
    if (!best || score > best.score || (score === best.score && Math.abs(at - line) < Math.abs(best.at - line)))
      best = { at, score };
  }
  return best?.at ?? null;
}
