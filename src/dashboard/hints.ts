// The keys at the bottom of the screen.
import type { Binding } from "../config/keys/binding.ts";
import { keyLabel } from "../config/keys/names.ts";
import { inset, type Rect } from "../terminal/frame.ts";
import { type Line, lineWidth, span } from "../terminal/spans.ts";
import { worksAnywhere } from "./act.ts";
import { currentPage } from "./current-page.ts";
import { offered } from "./offers.ts";
import type { Dashboard, Overlay, Scene } from "./state.ts";
import type { Theme } from "./style/theme.ts";

/** Narrower than this, one line holds too few. */
const ONE_ROW_WIDTH = 72;
// The way to every other key, and the way out.
const KEPT_LONGEST = ["help", "close", "back"];

const offeredAnywhere = (state: Dashboard): Binding[] =>
  offered(state).filter(({ action }) => worksAnywhere(state, action));

function inPopup(state: Dashboard): Binding[] {
  const [acts, own] = [offeredAnywhere(state), state.keymap.switcher];
  const [answers, others] = [true, false].map((is) => acts.filter(({ action }) => action.startsWith("choice_") === is));
  // Its own keys are not in any help, so they come before the rarer actions.
  return [
    ...(answers ?? []),
    ...own.slice(0, 1),
    ...(others ?? []).slice(0, 1),
    ...own.slice(1, -1),
    ...(others ?? []).slice(1),
    ...own.slice(-1),
  ];
}

function inOverlay(state: Dashboard, { kind, data }: Overlay): Binding[] {
  const own: Binding[] = state.keymap[kind.keys].filter(({ action }) => kind.offers?.(state, data, action) ?? true);
  const selected = kind.actsOn?.(data);
  if (!selected) return own;
  // It has its own keys for answering.
  const acts = offeredAnywhere({ ...state, selected }).filter(
    ({ action }) => !/^(choice_|prompt|request)/.test(action),
  );
  return [
    ...own.filter(({ action }) => !KEPT_LONGEST.includes(action)),
    ...acts,
    ...own.filter(({ action }) => KEPT_LONGEST.includes(action)),
  ];
}

function hinted(state: Dashboard): readonly Binding[] {
  const { keymap, focus } = state;
  const top = state.overlays.at(-1);
  if (top) return inOverlay(state, top);
  if (focus === "filter") return keymap.filter;
  if (focus === "tree") return state.options.popup ? inPopup(state) : offered(state);
  const page = currentPage(state);
  const own =
    page?.keys &&
    (keymap[page.keys] as readonly Binding[]).filter(({ action }) => page.offers?.(state, action) ?? true);
  const isTaken = ({ keys }: Binding): boolean => !!own?.some((binding) => binding.keys.includes(keys[0] ?? ""));
  const ways = keymap.tree.filter(({ action }) => action === "help");
  return [
    ...(own ?? []),
    ...keymap.details.filter((binding) => !own || !(binding.action.includes("block") || isTaken(binding))),
    ...ways,
  ];
}

function wrapped(items: readonly Line[], width: number, gap: string): Line[] {
  const lines: Line[] = [];
  for (const item of items) {
    const longer = [...(lines.at(-1) ?? []), span(gap), ...item];
    if (lines.length > 0 && lineWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(item);
  }
  return lines;
}

/** It does not follow what is offered, so that the panels stay where they are. */
export const hintRows = ({ size }: Dashboard): number => (size.width < ONE_ROW_WIDTH ? 2 : 1);

/** Where they do not all fit, the last go first. */
function linesFor(all: readonly Binding[], theme: Theme, { width, height }: Rect, kept: readonly string[]): Line[] {
  const items = all.flatMap(({ action, keys: [key], hint }) => {
    if (!hint || !key) return [];
    const label = keyLabel(key) + (action === "choice_1" && hint === "answer" ? "…" : "");
    return { action, line: [span(label, theme.key), span(` ${hint}`, theme.subtle)] };
  });
  const laidOut = (gap: string): Line[] =>
    wrapped(
      items.map(({ line }) => line),
      width,
      gap,
    );
  const airy = laidOut("   ");
  if (airy.length <= 1) return airy;
  for (;;) {
    const lines = laidOut("  ");
    const spare = items.findLastIndex(({ action }) => !kept.includes(action));
    if (lines.length <= height || spare < 0) return lines.slice(0, height);
    items.splice(spare, 1);
  }
}

export function drawHints({ frame, state, theme }: Scene, strip: Rect): void {
  const area = inset(strip, 1, 0);
  const lines = linesFor(hinted(state), theme, area, [...KEPT_LONGEST, state.options.popup ? "quit" : "palette"]);
  frame.writeLines({ ...area, y: area.y + area.height - lines.length }, lines);
}
