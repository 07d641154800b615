import { RadarError } from "../../model/errors.ts";

const ALIASES: Record<string, string> = {
  esc: "Escape",
  return: "Enter",
  backspace: "BSpace",
  delete: "DC",
  insert: "IC",
  pageup: "PPage",
  pgup: "PPage",
  pagedown: "NPage",
  pgdn: "NPage",
};
const NAMED = /^(enter|escape|tab|btab|space|bspace|up|down|left|right|home|end|dc|ic|ppage|npage|f([1-9]|1[0-2]))$/i;
const MODIFIER = /^(ctrl|alt|meta|shift|[cms])[+-](?=.)/i;

/** tmux's name for a key written as `Enter`, `esc`, `ctrl+c`, `C-c` or one character. tmux would type any other word. */
export function tmuxKey(given: string): string {
  let modifiers = "";
  let key = given;
  for (let match = MODIFIER.exec(key); match; match = MODIFIER.exec(key)) {
    modifiers += /^a/i.test(key) ? "M-" : `${key[0]?.toUpperCase()}-`;
    key = key.slice(match[0].length);
  }
  key = Object.hasOwn(ALIASES, key.toLowerCase()) ? (ALIASES[key.toLowerCase()] ?? key) : key;
  if (modifiers === "S-" && /^tab$/i.test(key)) return "BTab";
  if (NAMED.test(key) || /^\P{Cc}$/u.test(key)) return modifiers + key;
  throw new RadarError(
    "bad_key",
    `${JSON.stringify(given)} is not a key. Give one character, or a name such as Enter, Escape, Tab, Up or ctrl+c; for text, use "radar pane send-text".`,
  );
}
