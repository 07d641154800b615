// The keys at the bottom of the screen.
import type { Binding } from "../../config/keys/binding.ts";
import { keyLabel } from "../../config/keys/names.ts";
import { inset, type Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import { currentPage } from "../pages/current.ts";
import type { Dashboard, Scene } from "../state.ts";

const MAX_ROWS = 2;
// The way to every other key, and the way out.
const KEPT_LONGEST = ["help", "quit", "close"];

function hinted(state: Dashboard): readonly Binding[] {
  const { keymap, focus } = state;
  const top = state.overlays.at(-1);
  if (top) return keymap[top.kind.keys].filter(({ action }) => top.kind.offers?.(state, top.data, action) ?? true);
  if (focus === "filter") return keymap.filter;
  if (focus === "tree") return keymap[state.options.popup ? "switcher" : "tree"];
  const own = currentPage(state)?.keys;
  const ways = keymap.tree.filter(({ action }) => KEPT_LONGEST.includes(action));
  return [
    ...(own ? keymap[own] : []),
    ...keymap.details.filter(({ action }) => !own || !action.includes("block")),
    ...ways,
  ];
}

function hintOf({ theme, tree }: Dashboard, { action, keys, hint }: Binding): Line {
  const key = keyLabel(keys[0] ?? "") + (action === "choice_1" ? "…" : "");
  return [span(key, theme.key), span(` ${action === "pane_view" ? tree.paneView : hint}`, theme.subtle)];
}

function wrapped(state: Dashboard, bindings: readonly Binding[], gap = "   "): Line[] {
  const lines: Line[] = [];
  for (const hint of bindings.map((binding) => hintOf(state, binding))) {
    const longer = [...(lines.at(-1) ?? []), span(gap), ...hint];
    if (lines.length > 0 && lineWidth(longer) <= state.size.width - 2) lines[lines.length - 1] = longer;
    else lines.push(hint);
  }
  return lines.length > 1 && gap.length > 2 ? wrapped(state, bindings, "  ") : lines;
}

const shown = (bindings: readonly Binding[]): Binding[] => bindings.filter(({ hint, keys }) => hint && keys.length > 0);

/** As many as the tree needs in its longest view, whatever has the keyboard, so that the panels stay where they are. */
export function hintRows(state: Dashboard): number {
  const longest = { ...state, tree: { ...state.tree, paneView: "running" as const } };
  return Math.min(MAX_ROWS, wrapped(longest, shown(state.keymap[state.options.popup ? "switcher" : "tree"])).length);
}

export function drawHints({ frame, state }: Scene, area: Rect): void {
  const bindings = shown(hinted(state));
  while (wrapped(state, bindings).length > area.height) {
    const spare = bindings.findLastIndex(({ action }) => !KEPT_LONGEST.includes(action));
    if (spare < 0) break;
    bindings.splice(spare, 1);
  }
  const lines = wrapped(state, bindings).slice(0, area.height);
  frame.writeLines({ ...inset(area, 1, 0), y: area.y + area.height - lines.length }, lines);
}
