import type { Binding } from "../../config/keys/binding.ts";
import { CONTEXTS, type KeyContext } from "../../config/keys/defaults.ts";
import { attachedLabel } from "../../config/keys/keymap.ts";
import { STATES } from "../../model/state.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { clip, pad } from "../../terminal/text.ts";
import type { Dashboard } from "../state.ts";
import { READER } from "./reader.ts";

const KEY_COLUMNS = 10;
const TEXT_COLUMNS = 27;
const ENTRY_COLUMNS = KEY_COLUMNS + TEXT_COLUMNS;
const LEGEND_COLUMNS = 14;

/** Lays entries of equal width down one column, then down the next. */
function inColumns(entries: Line[], columns: number): Line[] {
  const rows = Math.ceil(entries.length / Math.max(1, Math.floor(columns)));
  return Array.from({ length: rows }, (_, row) => entries.filter((_, index) => index % rows === row).flat());
}

function section({ keymap, theme, caller }: Dashboard, context: KeyContext, width: number): Line[] {
  const bindings = (keymap[context] as readonly Binding[]).filter(({ keys }) => keys.length > 0);
  const labels = bindings.map(({ keys }) => keys.map((key) => attachedLabel(keymap, key, !!caller?.tmux)).join(", "));
  // Where most keys are short, a long one takes its room from its own words.
  const widest = context === "tree" ? KEY_COLUMNS : Math.max(KEY_COLUMNS, ...labels.map(({ length }) => length + 2));
  const entry =
    widest > KEY_COLUMNS ? Math.ceil((widest + TEXT_COLUMNS) / ENTRY_COLUMNS) * ENTRY_COLUMNS : ENTRY_COLUMNS;
  const entries = bindings.map(({ help }, index): Line => {
    const label = pad(`${labels[index]} `, widest);
    return [span(label, theme.key), span(pad(clip(help, entry - label.length), entry - label.length))];
  });
  const title = context.charAt(0).toUpperCase() + context.slice(1).replace("_", "-");
  return [[span(title, theme.heading)], ...inColumns(entries, width / entry), []];
}

/** The whole keymap, starting with the part that had the keyboard. */
export function openHelp(state: Dashboard, first: readonly KeyContext[]): Dashboard {
  const lines = (current: Dashboard, width: number): Line[] => {
    const legend = [...STATES, "failed" as const].map((name): Line => {
      const { mark, style } = current.theme.states[name];
      return [span(pad(`${mark} ${name}`, LEGEND_COLUMNS), style)];
    });
    const sections = (contexts: readonly KeyContext[]): Line[] =>
      contexts.flatMap((context) => section(current, context, width));
    const others = CONTEXTS.filter((context) => !first.includes(context));
    return [
      ...sections(first),
      [span("Marks", current.theme.heading)],
      ...inColumns(legend, width / LEGEND_COLUMNS),
      [],
      ...sections(others),
    ];
  };
  const columns = Math.max(1, Math.min(3, Math.floor((state.size.width - 6) / ENTRY_COLUMNS)));
  return READER.open(state, { title: "Help", width: columns * ENTRY_COLUMNS, lines, scroll: 0 });
}
