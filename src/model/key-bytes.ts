// Keys as agents' settings name them ("ctrl+enter", "alt-s", "ctrl+x ctrl+s"), and the bytes that a terminal sends for them.

const ESC = "\x1b";
const MODIFIERS = new Map([
  ["shift", 1],
  ...["alt", "meta", "opt", "option"].map((name): [string, number] => [name, 2]),
  ["ctrl", 4],
  ["control", 4],
  ...["super", "cmd", "command", "win"].map((name): [string, number] => [name, 8]),
]);
const CHARACTERS = new Map([
  ["enter", "\r"],
  ["return", "\r"],
  ["esc", ESC],
  ["escape", ESC],
  ["tab", "\t"],
  ["space", " "],
  ["backspace", "\x7f"],
]);
/** F1 to F4 end in a letter, and F5 to F12 have a number. */
const FUNCTION_KEYS = ["P", "Q", "R", "S", 15, 17, 18, 19, 20, 21, 23, 24];

function strokeBytes(stroke: string): string | null {
  const parts = stroke.toLowerCase().split(/(?<=[a-z])[+-]/);
  const name = parts.pop() ?? "";
  if (!parts.every((part) => MODIFIERS.has(part))) return null;
  const held = parts.reduce((bits, part) => bits | (MODIFIERS.get(part) ?? 0), 0);

  const code = FUNCTION_KEYS[Number(/^f(\d+)$/.exec(name)?.[1]) - 1];
  if (typeof code === "string") return held ? `${ESC}[1;${held + 1}${code}` : `${ESC}O${code}`;
  if (code) return `${ESC}[${code}${held ? `;${held + 1}` : ""}~`;

  const character = CHARACTERS.get(name) ?? (/^[!-~]$/.test(name) ? name : null);
  if (character === null || held === 0) return character;
  // Ctrl with h, i, j or m would be read as Backspace, Tab or Enter.
  if (held === 4 && /^[a-gk-ln-z]$/.test(character)) return String.fromCharCode(character.charCodeAt(0) - 96);
  return `${ESC}[${character.charCodeAt(0)};${held + 1}u`;
}

/** Null for a name that is not known, and for a key that only types a character: a dialog may take that as a shortcut. */
export function keyBytes(name: string): string | null {
  const strokes = name.trim().split(/\s+/).map(strokeBytes);
  return strokes.includes(null) || /^[ -~]$/.test(strokes[0] ?? "") ? null : strokes.join("");
}

/** The bytes of the first of these keys that Radar can press, as a list of one or none. */
export function firstKey(names: readonly unknown[]): string[] {
  return names.flatMap((name) => (typeof name === "string" ? (keyBytes(name) ?? []) : [])).slice(0, 1);
}
