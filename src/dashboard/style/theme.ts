// Colours are slots of the terminal's own palette by default, so the dashboard wears whatever theme the user has.

import { vendorMark } from "../../agents/marks.ts";
import { BRAND_COLOURS } from "../../agents/summary.ts";
import { ANIMATIONS, COLOURS, colourOf, type Slot } from "../../config/appearance.ts";
import type { Config } from "../../config/schema.ts";
import type { PatchLine } from "../../model/diff.ts";
import type { ShownState } from "../../model/state.ts";
import { MARKS } from "../../model/words.ts";
import type { Colour, ColourDepth, Style } from "../../terminal/style.ts";
import { programMark } from "./program-marks.ts";

/** What the terminal is and has. */
export interface Display {
  depth: ColourDepth;
  light: boolean;
  /** The fonts that are installed. Null draws no vendor or program mark of Radar's. */
  fonts: { vendors: boolean; nerd: boolean } | null;
}

export interface Look {
  mark: string;
  /** Empty for a still mark. */
  frames: string;
  style: Style;
}

export type Ink = Slot | "accent" | "info" | "warning" | "error";

export interface Theme extends Record<Ink, Style> {
  states: Record<ShownState, Look>;
  /** A command that is running. */
  command: Look;
  key: Style;
  badge: Style;
  stepMs: number;
  /** An empty mark if none is drawn. */
  vendor(kind: string): { mark: string; colour: Colour | undefined };
  program(name: string): string | null;
}

/** In place of defaults that would vanish on a light background: with 256 colours, and with 16. */
const ON_LIGHT: Partial<Record<Slot | "accent", [number, number]>> = {
  subtle: [242, 8],
  unknown: [127, 5],
  done: [28, 2],
  working: [26, 4],
  waiting: [30, 6],
  blocked: [130, 3],
  retained: [94, 3],
  failed: [160, 1],
  stale: [94, 3],
  selection: [253, 7],
  accent: [30, 6],
};
const CYAN = 6;

export function themeOf(
  { colors, brands, appearance, processes }: Config,
  { depth, fonts, ...display }: Display,
): Theme {
  const light = appearance.background === "auto" ? display.light : appearance.background === "light";
  const adapted = (name: keyof typeof ON_LIGHT): Colour | undefined =>
    light ? ON_LIGHT[name]?.[depth === "16" ? 1 : 0] : undefined;
  const inks = Object.fromEntries(
    (Object.keys(COLOURS) as Slot[]).map((name) => {
      const colour = colourOf(colors[name]) ?? undefined;
      return [name, { fg: (colour === colourOf(COLOURS[name]) ? adapted(name) : undefined) ?? colour }];
    }),
  ) as Record<Slot, Style>;
  const subtle = depth === "none" ? { dim: true } : inks.subtle;
  const accent = { fg: adapted("accent") ?? CYAN };
  const look = (state: ShownState, style: Style): Look => {
    const animation = state in appearance ? appearance[state as "working"] : "none";
    return { mark: MARKS[state], frames: ANIMATIONS[animation], style };
  };
  return {
    ...inks,
    subtle,
    accent,
    heading: { ...inks.heading, bold: true },
    selection: depth === "none" ? { inverse: true } : { bg: inks.selection.fg },
    info: inks.muted,
    warning: inks.blocked,
    error: inks.failed,
    key: { ...accent, bold: true },
    badge: { bold: true, inverse: true },
    states: {
      starting: look("starting", accent),
      working: look("working", { ...inks.working, bold: true }),
      blocked: look("blocked", inks.blocked),
      waiting: look("waiting", inks.waiting),
      settling: look("settling", inks.settling),
      done: look("done", inks.done),
      failed: look("failed", inks.failed),
      idle: look("idle", inks.muted),
      lost: look("lost", inks.failed),
      exited: look("exited", subtle),
      unknown: look("unknown", inks.unknown),
    },
    command: { mark: "⣿", frames: ANIMATIONS[appearance.command], style: inks.working },
    stepMs: Math.round(1000 / appearance.fps),
    vendor(kind) {
      const colour = colourOf(brands[kind] ?? BRAND_COLOURS[kind] ?? "default") ?? undefined;
      // Among 16 colours the nearest to a brand's is often red, which means a failure.
      const drawable = depth === "16" && typeof colour === "string" ? undefined : colour;
      return { mark: fonts ? (vendorMark(kind, fonts.vendors) ?? " ") : "", colour: drawable };
    },
    program: (name) => programMark(name.toLowerCase(), processes, fonts?.nerd ?? false),
  };
}

export const PATCH_INKS: Record<PatchLine["type"], Ink> = {
  file: "heading",
  note: "subtle",
  hunk: "accent",
  added: "done",
  removed: "failed",
  context: "muted",
};
