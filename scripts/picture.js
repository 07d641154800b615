// Draws the README's picture from the real dashboard: `radar demo` in a private tmux server, saved as SVG.
//   node scripts/picture.js [FILE [COLUMNS ROWS [dark|light [KEY…]]]]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import { root } from "./dependencies.js";

const [file = join(root, "docs", "dashboard.svg"), columns = 132, rows = 21, look = "dark", ...given] =
  process.argv.slice(2);
/** To the second file of the selected agent's changes, and back to the tree. */
const keys = given.length > 0 ? given : ["V", "}", "Escape"];
// At a size of your own, not every row may be on show.
const SETTLED =
  process.argv.length > 3 ? /◐ 2.*✓ 1/ : /◐ 2.*✓ 1.*1\/2 .*conflicts with api-docs.*conflicts with fix-login/s;
const PALETTES = {
  dark: "d5d9e0 16181d 16181d e06c75 98c379 d8b365 61afef c678dd 56b6c2 abb2bf 626a7c ff7b86 a9dc86 f2cf7f 7cc4ff de9df0 6fd3df ffffff",
  light:
    "1f2328 ffffff 000000 cd3131 00a000 b5a000 0451a5 bc05bc 0598bc d0d0d0 777777 f14c4c 14ce14 e5e510 3b8eea d670d6 29b8db ffffff",
};
const [ink, paper, ...palette] = PALETTES[look].split(" ").map((hex) => `#${hex}`);
const [CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN] = [8.4, 16.3, 14, 12];

async function capture() {
  const home = mkdtempSync("/tmp/radar-picture-");
  const env = { HOME: home, PATH: process.env.PATH, LANG: "C.UTF-8", TERM: "xterm-256color" };
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", join(home, "socket"), ...args], { env, encoding: "utf8" });
  const variables = ["TERM=xterm-256color", "COLORTERM=truecolor", `COLORFGBG=${look === "light" ? "0;15" : "15;0"}`];
  const demo = ["env", "-u", "TMUX", ...variables, process.execPath, join(root, "dist", "radar.js"), "demo"];
  tmux(
    "new-session",
    "-d",
    "-x",
    String(columns),
    "-y",
    String(rows),
    "--",
    ...demo,
    ";",
    "set",
    "-g",
    "status",
    "off",
  );
  try {
    for (const deadline = Date.now() + 60_000; !SETTLED.test(tmux("capture-pane", "-p")); await sleep(200))
      if (Date.now() > deadline) throw new Error(`The demo never settled:\n${tmux("capture-pane", "-p")}`);
    for (const key of keys) await sleep(700, tmux("send-keys", key));
    await sleep(1500);
    return tmux("capture-pane", "-peN");
  } finally {
    tmux("kill-server");
    rmSync(home, { recursive: true, force: true });
  }
}

function colour(value, isRgb) {
  if (value < 0) return null;
  if (!isRgb && value < 16) return palette[value];
  const level = (step) => [0, 95, 135, 175, 215, 255][Math.floor((value - 16) / step) % 6];
  const bytes = isRgb
    ? [value >> 16, (value >> 8) & 255, value & 255]
    : value >= 232
      ? Array(3).fill(8 + (value - 232) * 10)
      : [36, 6, 1].map(level);
  return `rgb(${bytes})`;
}

const terminal = new xterm.Terminal({ cols: Number(columns), rows: Number(rows), allowProposedApi: true });
const screen = await capture();
await new Promise((resolve) => terminal.write(screen.replace(/\n$/, "").replaceAll("\n", "\r\n"), resolve));

const round = (value) => Number(value.toFixed(1));
const [fills, texts] = [[], []];
for (let y = 0; y < rows; y++) {
  const runs = [];
  for (let x = 0; x < columns; x++) {
    const cell = terminal.buffer.active.getLine(y).getCell(x);
    const pair = [colour(cell.getFgColor(), cell.isFgRGB()) ?? ink, colour(cell.getBgColor(), cell.isBgRGB()) ?? paper];
    const [fg, bg] = cell.isInverse() ? pair.reverse() : pair;
    const style = `fill="${fg}"${cell.isBold() ? ' font-weight="bold"' : ""}${cell.isDim() ? ' opacity=".5"' : ""}`;
    if (runs.at(-1)?.style !== style || runs.at(-1).bg !== bg) runs.push({ style, bg, start: x, cells: [] });
    runs.at(-1).cells.push({ x, glyph: cell.getChars().trim() });
  }
  for (const { style, bg, start, cells } of runs) {
    const box = `x="${round(start * CELL_WIDTH)}" y="${round(y * CELL_HEIGHT)}" width="${round(cells.length * CELL_WIDTH + 0.5)}"`;
    if (bg !== paper) fills.push(`<rect ${box} height="${CELL_HEIGHT + 0.3}" fill="${bg}"/>`);
    // Each glyph is placed by itself, so that the grid holds in whatever font the reader has.
    const glyphs = cells
      .filter(({ glyph }) => glyph)
      .map(
        ({ x, glyph }) =>
          `<tspan x="${round(x * CELL_WIDTH)}">${glyph.replace(/[&<]/, (one) => `&#${one.charCodeAt(0)};`)}</tspan>`,
      );
    if (glyphs.length > 0)
      texts.push(`<text y="${round(y * CELL_HEIGHT + FONT_SIZE - 1)}" ${style}>${glyphs.join("")}</text>`);
  }
}
const [width, height] = [columns * CELL_WIDTH, rows * CELL_HEIGHT].map((side) => Math.round(side + 2 * MARGIN));
writeFileSync(
  file,
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>The Radar dashboard</title>
<rect width="${width}" height="${height}" rx="8" fill="${paper}"/>
<g transform="translate(${MARGIN} ${MARGIN})" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="${FONT_SIZE}">
${[...fills, ...texts].join("\n")}
</g>
</svg>
`,
);
