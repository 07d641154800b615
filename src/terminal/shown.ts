// A line of a diff as text that is safe to draw, with nothing in it hidden.

export type Range = readonly [start: number, end: number];

export interface Shown {
  text: string;
  /** Where words stand in place of characters. */
  escapes: Range[];
}

const MAX_LENGTH = 2000;
/** Controls, and what takes no room or reorders its neighbours, and an accent on nothing. Those that only shape an emoji are part of it. */
const HIDDEN =
  /(?<=\p{Extended_Pictographic}|\p{Emoji_Modifier})(\ufe0f|\ufe0f?\u200d(?=\p{Extended_Pictographic}))+|^\p{M}+|[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

function wordsFor(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  if (code < 0x20 || code === 0x7f) return `^${String.fromCharCode(code ^ 0x40)}`;
  return `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
}

export function shown(raw: string, most = MAX_LENGTH): Shown {
  const kept = raw.length > most ? raw.slice(0, most).replace(/[\ud800-\udbff]$/, "") : raw;
  const escapes: Range[] = [];
  let text = kept.replaceAll("\t", "  ");
  let grown = 0;
  if (/[^ -~]/.test(text))
    text = text.replace(HIDDEN, (found, inEmoji: string | undefined, at: number) => {
      if (inEmoji && found.length <= 2) return found;
      const words = [...found].map(wordsFor).join("");
      escapes.push([at + grown, at + grown + words.length]);
      grown += words.length - found.length;
      return words;
    });
  if (kept === raw) return { text, escapes };
  const rest = `‹${raw.length - kept.length} more characters›`;
  return { text: text + rest, escapes: [...escapes, [text.length, text.length + rest.length]] };
}

/** A file's name may also hold tabs. */
export const shownName = (path: string): string => shown(path.replaceAll("\t", "^I")).text;
