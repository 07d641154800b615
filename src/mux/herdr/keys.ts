import { tmuxKey } from "../tmux/keys.ts";

const MODIFIERS: Record<string, string> = { C: "ctrl", M: "alt", S: "shift" };
const NAMES: Record<string, string> = {
  escape: "esc",
  btab: "shift+tab",
  bspace: "backspace",
  dc: "delete",
  ic: "insert",
  ppage: "pageup",
  npage: "pagedown",
  " ": "space",
  "+": "plus",
};

/** Herdr's name for a key. Radar takes the same spellings whatever the backend, and tmux's is their common form. */
export function herdrKey(given: string): string {
  const [, prefix = "", key = ""] = /^((?:[CMS]-)*)(.+)$/su.exec(tmuxKey(given)) ?? [];
  const modifiers = prefix.split("-").flatMap((letter) => MODIFIERS[letter] ?? []);
  // Herdr reads a capital as shift, which Ctrl-C is not.
  const keepsCase = [...key].length === 1 && !modifiers.includes("ctrl");
  const name = keepsCase ? key : key.toLowerCase();
  return [...modifiers, NAMES[name] ?? name].join("+");
}
