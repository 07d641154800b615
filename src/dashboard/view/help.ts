import { STATES } from "../../model/state.ts";
import type { Rect } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { clip, pad } from "../../terminal/text.ts";
import { keyLabel } from "../keys.ts";
import { layOut } from "../layout.ts";
import type { Dashboard, Help } from "../state.ts";
import { dialogWidth, drawDialog, type Scene } from "./scene.ts";
import { THEME, type Theme } from "./theme.ts";

const KEY_COLUMNS = 7;
const TEXT_COLUMNS = 30;
const ENTRY_COLUMNS = KEY_COLUMNS + TEXT_COLUMNS;
const LEGEND_COLUMNS = 14;

export function drawHelp(scene: Scene, help: Help, over: Rect): void {
  const { state, theme } = scene;
  const width = dialogWidth(over, 2 * ENTRY_COLUMNS);
  const overflow = helpOverflow(state);
  const lines = helpLines(state, theme, width).slice(Math.min(help.scroll, overflow));
  drawDialog(scene, over, { title: "Help", width, lines, note: help.scroll < overflow ? "more ↓" : "" });
}

/** How many lines of the help do not fit. */
export function helpOverflow(state: Dashboard): number {
  const { body } = layOut(state);
  return Math.max(0, helpLines(state, THEME, dialogWidth(body, 2 * ENTRY_COLUMNS)).length - (body.height - 2));
}

function helpLines({ keymap }: Dashboard, theme: Theme, width: number): Line[] {
  const entries = keymap.tree.flatMap(({ keys, help }): Line[] => {
    const label = pad(clip(keys.map(keyLabel).join(" "), KEY_COLUMNS - 1), KEY_COLUMNS);
    return help ? [[span(label, theme.key), span(pad(help, TEXT_COLUMNS))]] : [];
  });
  const legend = STATES.map((name): Line => {
    const { mark, style } = theme.states[name];
    return [span(pad(`${mark} ${name}`, LEGEND_COLUMNS), style)];
  });
  return [[], ...inColumns(entries, width / ENTRY_COLUMNS), [], ...inColumns(legend, width / LEGEND_COLUMNS), []];
}

/** Lays entries of equal width down one column, then down the next. */
function inColumns(entries: Line[], columns: number): Line[] {
  const rows = Math.ceil(entries.length / Math.max(1, Math.floor(columns)));
  return Array.from({ length: rows }, (_, row) => entries.filter((_, index) => index % rows === row).flat());
}
