/** An index into the terminal's palette, 0 to 255, or `#rrggbb`. */
export type Colour = number | `#${string}`;

export interface Style {
  fg?: Colour;
  bg?: Colour;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
}

export type ColourDepth = "none" | "16" | "256" | "true";

type Rgb = [red: number, green: number, blue: number];

const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];
// xterm's defaults. Themes differ, so these serve only to pick a near colour.
const BASIC_COLOURS = [
  0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00,
  0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

const MAX_CACHED_COLOURS = 1024;
const nearestIndexes = new Map<string, number>();

export function colourDepth(env: Record<string, string | undefined>): ColourDepth {
  if (env.NO_COLOR || env.TERM === "dumb") return "none";
  if (env.COLORTERM === "truecolor" || env.COLORTERM === "24bit") return "true";
  return /256|direct|kitty|ghostty|alacritty|foot|wezterm/.test(env.TERM ?? "") ? "256" : "16";
}

export function sameStyle(a: Style, b: Style): boolean {
  return (
    a === b ||
    (a.fg === b.fg &&
      a.bg === b.bg &&
      a.bold === b.bold &&
      a.dim === b.dim &&
      a.italic === b.italic &&
      a.underline === b.underline &&
      a.inverse === b.inverse)
  );
}

/** The sequence that selects exactly this style, whatever came before. */
export function styleSequence(style: Style, depth: ColourDepth): string {
  let codes = "0";
  if (style.bold) codes += ";1";
  if (style.dim) codes += ";2";
  if (style.italic) codes += ";3";
  if (style.underline) codes += ";4";
  if (style.inverse) codes += ";7";
  if (depth !== "none" && style.fg !== undefined) codes += `;${colourCodes(style.fg, 30, depth)}`;
  if (depth !== "none" && style.bg !== undefined) codes += `;${colourCodes(style.bg, 40, depth)}`;
  return `\x1b[${codes}m`;
}

function colourCodes(colour: Colour, base: 30 | 40, depth: ColourDepth): string {
  if (typeof colour === "string" && depth === "true") return `${base + 8};2;${rgbOf(colour).join(";")}`;
  const index = paletteIndex(colour, depth);
  if (index < 8) return String(base + index);
  return index < 16 ? String(base + 60 + index - 8) : `${base + 8};5;${index}`;
}

function paletteIndex(colour: Colour, depth: ColourDepth): number {
  if (typeof colour === "number" && (colour < 16 || depth !== "16")) return colour;
  const key = `${depth} ${colour}`;
  if (nearestIndexes.size >= MAX_CACHED_COLOURS) nearestIndexes.clear();
  const index = nearestIndexes.get(key) ?? nearestIndex(colour, depth);
  nearestIndexes.set(key, index);
  return index;
}

function nearestIndex(colour: Colour, depth: ColourDepth): number {
  const [red, green, blue] = rgbOf(colour);
  const [first, end] = depth === "16" ? [0, 16] : [16, 256];
  let nearest = { index: first, distance: Number.POSITIVE_INFINITY };
  for (let index = first; index < end; index++) {
    const [r, g, b] = rgbOf(index);
    const distance = (r - red) ** 2 + (g - green) ** 2 + (b - blue) ** 2;
    if (distance < nearest.distance) nearest = { index, distance };
  }
  return nearest.index;
}

export function rgbOf(colour: Colour): Rgb {
  if (typeof colour === "string" || colour < 16) {
    const packed = typeof colour === "string" ? Number.parseInt(colour.slice(1), 16) : (BASIC_COLOURS[colour] ?? 0);
    return [packed >> 16, (packed >> 8) & 255, packed & 255];
  }
  const grey = 8 + (colour - 232) * 10;
  if (colour >= 232) return [grey, grey, grey];
  const level = (step: number): number => CUBE_LEVELS[Math.floor((colour - 16) / step) % 6] ?? 0;
  return [level(36), level(6), level(1)];
}
