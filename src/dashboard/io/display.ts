// What this terminal can show.
import { homedir } from "node:os";
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import { colourDepth } from "../../terminal/style.ts";
import type { Display } from "../style/theme.ts";

const FONT_FILE = /\.\w{2,5}$/;

function namesUnder(folder: string, depth: number): string[] {
  const names = listFolder(folder);
  return depth === 0
    ? names
    : [...names, ...names.flatMap((name) => (FONT_FILE.test(name) ? [] : namesUnder(join(folder, name), depth - 1)))];
}

function installedFonts({ XDG_DATA_HOME }: NodeJS.ProcessEnv): Display["fonts"] {
  const home = homedir();
  const folders = [
    join(XDG_DATA_HOME || join(home, ".local/share"), "fonts"),
    join(home, ".fonts"),
    join(home, "Library/Fonts"),
  ];
  const own = folders.flatMap((folder) => namesUnder(folder, 2));
  const shared = ["/usr/share/fonts", "/usr/local/share/fonts"].flatMap((folder) => namesUnder(folder, 1));
  return {
    vendors: own.some((name) => /herdr.?agent.?icons/i.test(name)),
    nerd: [...own, ...shared].some((name) => /nerd/i.test(name)),
  };
}

export function displayOf(env: NodeJS.ProcessEnv): Display {
  const icons = env.RADAR_ICONS?.trim().toLowerCase();
  const asserted = icons === "font" || icons === "text" ? { vendors: icons === "font", nerd: icons === "font" } : null;
  return {
    depth: colourDepth(env),
    // Until the terminal itself has answered.
    light: /;(7|15)$/.test(env.COLORFGBG ?? ""),
    fonts: icons === "none" ? null : (asserted ?? installedFonts(env)),
  };
}
