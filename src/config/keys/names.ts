// Keys as people write them, and as they are shown.

const NAMED =
  /^(enter|escape|tab|space|backspace|delete|insert|up|down|left|right|home|end|page(up|down)|f([1-9]|1[0-2]))$/;
const ALIASES = new Map([
  ["esc", "escape"],
  ["return", "enter"],
  ["del", "delete"],
  ["pgup", "pageup"],
  ["pgdn", "pagedown"],
  ["pgdown", "pagedown"],
]);
const MODIFIER = /^(ctrl|control|alt|meta|shift|[cms])[+-](?=.)/i;
/** A terminal sends these as another key's byte. */
const SAME_BYTE = new Map([
  ["ctrl-i", "tab"],
  ["ctrl-m", "enter"],
  ["ctrl-h", "backspace"],
  ["ctrl-[", "escape"],
]);

/** The one spelling of a key such as `Ctrl+K`, `C-k` or `Esc`. Null if it names none. */
export function keyName(given: string): string | null {
  const held = new Set<string>();
  let key = given === " " ? "space" : given;
  for (let match = MODIFIER.exec(key); match; match = MODIFIER.exec(key)) {
    held.add(/^c/i.test(key) ? "ctrl" : /^s/i.test(key) ? "shift" : "alt");
    key = key.slice(match[0].length);
  }
  if (!/^[^\p{C}\s]$/u.test(key)) {
    key = ALIASES.get(key.toLowerCase()) ?? key.toLowerCase();
    if (!NAMED.test(key)) return null;
  } else if (held.has("ctrl")) key = key.toLowerCase();
  else if (held.delete("shift")) key = key.toUpperCase();
  const name = [...["ctrl", "alt", "shift"].filter((modifier) => held.has(modifier)), key].join("-");
  return SAME_BYTE.get(name) ?? name;
}

const LABELS = new Map([
  ["enter", "↵"],
  ["escape", "Esc"],
  ["up", "↑"],
  ["down", "↓"],
  ["left", "←"],
  ["right", "→"],
  ["pageup", "PgUp"],
  ["pagedown", "PgDn"],
]);

/** `Ctrl-b d`, `Shift-Tab`, `↵`. */
export function keyLabel(keys: string): string {
  const one = (key: string): string =>
    LABELS.get(key) ?? key.replace(/\b[a-z](?=\w)/g, (letter) => letter.toUpperCase());
  return keys.split(" ").map(one).join(" ");
}
