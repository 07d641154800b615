// The keys at the bottom of the screen.
import type { Binding } from "../config/keys/binding.ts";
import { keyLabel } from "../config/keys/names.ts";
import { inset, type Rect } from "../terminal/frame.ts";
import { type Line, lineWidth, span } from "../terminal/spans.ts";
import { currentPage } from "./current-page.ts";
import { memoize } from "./memoize.ts";
import type { Dashboard, Scene } from "./state.ts";
import type { Theme } from "./style/theme.ts";

const MAX_ROWS = 2;
// The way to every other key, and the way out.
const KEPT_LONGEST = ["help", "quit", "close"];

function hinted(state: Dashboard): readonly Binding[] {
  const { keymap, focus } = state;
  const top = state.overlays.at(-1);
  if (top) return keymap[top.kind.keys].filter(({ action }) => top.kind.offers?.(state, top.data, action) ?? true);
  if (focus === "filter") return keymap.filter;
  if (focus === "tree") return keymap[state.options.popup ? "switcher" : "tree"];
  const page = currentPage(state);
  const own =
    page?.keys &&
    (keymap[page.keys] as readonly Binding[]).filter(({ action }) => page.offers?.(state, action) ?? true);
  const isTaken = ({ keys }: Binding): boolean => !!own?.some((binding) => binding.keys.includes(keys[0] ?? ""));
  const ways = keymap.tree.filter(({ action }) => KEPT_LONGEST.includes(action));
  return [
    ...(own ?? []),
    ...keymap.details.filter((binding) => !own || !(binding.action.includes("block") || isTaken(binding))),
    ...ways,
  ];
}

/** `view` is the pane view on show, which its hint names. */
const wrapped = (bindings: readonly Binding[], theme: Theme, view: string, width: number, gap = "   "): Line[] => {
  const lines: Line[] = [];
  for (const { action, keys, hint } of bindings) {
    const key = keyLabel(keys[0] ?? "") + (action === "choice_1" ? "…" : "");
    const item = [span(key, theme.key), span(` ${action === "pane_view" ? view : hint}`, theme.subtle)];
    const longer = [...(lines.at(-1) ?? []), span(gap), ...item];
    if (lines.length > 0 && lineWidth(longer) <= width - 2) lines[lines.length - 1] = longer;
    else lines.push(item);
  }
  return lines.length > 1 && gap.length > 2 ? wrapped(bindings, theme, view, width, "  ") : lines;
};

const shown = (bindings: readonly Binding[]): Binding[] => bindings.filter(({ hint, keys }) => hint && keys.length > 0);

const rowsFor = memoize((bindings: readonly Binding[], theme: Theme, width: number) =>
  Math.min(MAX_ROWS, wrapped(shown(bindings), theme, "running", width).length),
);

/** As many as the tree needs in its longest view, whatever has the keyboard, so that the panels stay where they are. */
export function hintRows({ keymap, options, theme, size }: Dashboard): number {
  return rowsFor(keymap[options.popup ? "switcher" : "tree"], theme, size.width);
}

const linesFor = memoize((all: readonly Binding[], theme: Theme, view: string, width: number, height: number) => {
  const bindings = shown(all);
  for (;;) {
    const lines = wrapped(bindings, theme, view, width);
    const spare = bindings.findLastIndex(({ action }) => !KEPT_LONGEST.includes(action));
    if (lines.length <= height || spare < 0) return lines.slice(0, height);
    bindings.splice(spare, 1);
  }
});

export function drawHints({ frame, state, theme }: Scene, area: Rect): void {
  const lines = linesFor(hinted(state), theme, state.tree.paneView, area.width, area.height);
  frame.writeLines({ ...inset(area, 1, 0), y: area.y + area.height - lines.length }, lines);
}
