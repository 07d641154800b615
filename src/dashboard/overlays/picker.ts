// A list to choose from, narrowed by typing.

import { edit, type Field, field } from "../../terminal/field.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import type { Dashboard, Step } from "../state.ts";
import {
  dialogWidth,
  drawDialog,
  drawField,
  firstShown,
  gutter,
  highlight,
  rightOf,
  rowOf,
} from "../widgets/shapes.ts";
import { type Handle, overlay } from "./kind.ts";

export interface Choice {
  label: string;
  note?: string;
  /** For typed text: it comes before what matches loosely. */
  leads?: boolean;
  /** Each runs with the picker closed. */
  choose(state: Dashboard): Step;
  more?(state: Dashboard): Step;
}

export interface Picking {
  title: string;
  placeholder: string;
  choices: readonly Choice[];
  /** What the text itself stands for. It is offered last, unless it leads. */
  asTyped?(text: string): Choice | null;
}

type Picker = Picking & { query: Field; matches: readonly Choice[]; chosen: number };

const MAX_MATCHES = 200;
const LIST_ROWS = 12;

/** On first use, which keeps it off the first frame. */
const fuzzysort = (): typeof import("fuzzysort").default => {
  const loaded = require("fuzzysort");
  return loaded.default ?? loaded;
};

function matching({ choices, asTyped }: Picking, query: Field): Pick<Picker, "query" | "matches" | "chosen"> {
  const text = query.text.trim();
  const found = text
    ? fuzzysort()
        .go(text, choices, { key: "label", limit: MAX_MATCHES, threshold: 0 })
        .map(({ obj }) => obj)
    : choices;
  const typed = text && !found.some(({ label }) => label === text) ? asTyped?.(text) : null;
  return { query, matches: typed ? found.toSpliced(typed.leads ? 0 : found.length, 0, typed) : found, chosen: 0 };
}

const PICKER: Handle<Picker> = overlay({
  keys: "picker",
  offers: (_state, { matches, chosen }, action) => action !== "more" || !!matches[chosen]?.more,
  onAction(state, { matches, chosen }, action) {
    const count = Math.max(1, matches.length);
    if (action === "close") return [PICKER.close(state)];
    if (action === "down" || action === "up")
      return [PICKER.change(state, { chosen: (chosen + count + (action === "down" ? 1 : -1)) % count })];
    return matches[chosen]?.[action]?.(PICKER.close(state)) ?? [state];
  },
  onInput(state, picker, input) {
    const query = edit(picker.query, input);
    return [PICKER.change(state, query.text === picker.query.text ? { query } : matching(picker, query))];
  },
  draw(scene, { title, placeholder, query, matches, chosen, choices }, over) {
    const { theme, mouseAreas } = scene;
    const width = dialogWidth(over, 76);
    // The list keeps its height while the user types, so that the field stays where it is.
    const rows = Math.max(1, Math.min(LIST_ROWS, choices.length + 1, over.height - 4));
    const first = firstShown(chosen, matches.length, rows);
    const shown = matches.slice(first, first + rows);
    const column = Math.min(width >> 1, Math.max(0, ...shown.map(({ label }) => lineWidth([span(label)]))));
    const list = Array.from({ length: rows }, (_, row): Line => {
      const { label, note = "" } = shown[row] ?? {};
      if (label === undefined) return row === 0 ? [span("  Nothing matches.", theme.subtle)] : [];
      const gap = " ".repeat(2 + Math.max(0, column - lineWidth([span(label)])));
      return [gutter(scene, first + row === chosen), span(` ${label}`), span(note && gap + note, theme.subtle)];
    });
    const note = matches.length > rows ? `${chosen + 1} of ${matches.length}` : "";
    const inside = drawDialog(scene, over, { title, width, lines: [[span(">", theme.key)], [], ...list], note });
    drawField(scene, rightOf(inside, 2), query, placeholder);
    mouseAreas.push({
      area: inside,
      wheel: (state, step) => [
        PICKER.change(state, { chosen: Math.max(0, Math.min(matches.length - 1, chosen + step)) }),
      ],
    });
    for (const [row, choice] of shown.slice(0, Math.max(0, inside.height - 2)).entries()) {
      const area = rowOf(inside, row + 2);
      if (first + row === chosen) highlight(scene, area);
      mouseAreas.push({ area, click: (state) => choice.choose(PICKER.close(state)) });
    }
  },
});

export const pick = (state: Dashboard, picking: Picking): Dashboard =>
  PICKER.open(state, { ...picking, ...matching(picking, field("")) });

/** Gives the open picker of this title its choices, keeping what was typed and what was chosen. */
export function refill(state: Dashboard, title: string, choices: readonly Choice[]): Dashboard {
  const picker = PICKER.read(state);
  if (picker?.title !== title) return state;
  const matched = matching({ ...picker, choices }, picker.query);
  const kept =
    picker.chosen > 0 ? matched.matches.findIndex(({ label }) => label === picker.matches[picker.chosen]?.label) : 0;
  return PICKER.change(state, { choices, ...matched, chosen: Math.max(0, kept) });
}
