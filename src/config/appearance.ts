// The vocabulary of [colors], [brands] and [appearance].
import type { Colour } from "../terminal/style.ts";

const HUES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "gray"];
/** By palette index. */
export const COLOUR_NAMES = [...HUES, "dark-gray", ...HUES.slice(1, -1).map((hue) => `light-${hue}`), "white"];

/** Undefined for the terminal's own colour, and null for what is no colour. */
export function colourOf(given: string | number): Colour | undefined | null {
  const word = String(given).trim().toLowerCase();
  if (word === "default" || word === "reset") return undefined;
  if (/^#[0-9a-f]{6}$/.test(word)) return word as Colour;
  if (/^\d{1,3}$/.test(word)) return Number(word) <= 255 ? Number(word) : null;
  const squeezed = (name: string): string => name.replace(/[\s_-]/g, "");
  const wanted = squeezed(word).replace("grey", "gray").replace("bright", "light");
  const index = COLOUR_NAMES.findIndex((name) => squeezed(name) === wanted);
  return index < 0 ? null : index;
}

export const COLOURS = {
  heading: "default",
  border: "default",
  subtle: "dark-gray",
  muted: "default",
  unknown: "light-magenta",
  done: "light-green",
  working: "light-blue",
  waiting: "light-cyan",
  blocked: "light-yellow",
  settling: "blue",
  retained: "light-yellow",
  failed: "light-red",
  stale: "yellow",
  selection: "dark-gray",
};

export type Slot = keyof typeof COLOURS;

/** One character for each frame. */
export const ANIMATIONS = {
  none: "",
  arc: "◜◝◞◟",
  bar: "▁▂▃▄▅▆▇█",
  block: "▖▘▝▗",
  bounce: "⠉⠒⣀⠒",
  braille: "⣾⣷⣯⣟⡿⢿⣽⣻",
  "circle-fill": "○◔◑◕●",
  classic: "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏",
  clock: "◷◶◵◴",
  corners: "┌┐┘└",
  diamond: "◇◈◆◈",
  dice: "⚀⚁⚂⚃⚄⚅",
  half: "▀▐▄▌",
  line: "│╱─╲",
  moon: "◓◑◒◐",
  orbit: "⠁⠈⠐⠠⢀⡀⠄⠂",
  pair: "⠉⠘⠰⢠⣀⡄⠆⠃",
  piston: "▁▃▅▇█▇▅▃",
  pulse: "⣀⣤⣶⣾⣿⣾⣶⣤",
  square: "◰◳◲◱",
  star: "✶✷✸✹",
  triangles: "▲▶▼◀",
};

export type Animation = keyof typeof ANIMATIONS;
