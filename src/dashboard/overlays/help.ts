// Every key in force, in groups that can be searched.
import type { Binding } from "../../config/keys/binding.ts";
import { CONTEXTS, type KeyContext } from "../../config/keys/defaults.ts";
import { byJob } from "../../config/keys/jobs.ts";
import { actionFor, attachedLabel, keyFor } from "../../config/keys/keymap.ts";
import { STATES } from "../../model/state.ts";
import { SUPERVISION_MARKS } from "../../model/supervision.ts";
import { edit, type Field, field } from "../../terminal/field.ts";
import type { Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, type Span, span } from "../../terminal/spans.ts";
import { pad, textWidth, wrap } from "../../terminal/text.ts";
import { PIN } from "../columns.ts";
import { layOut } from "../layout.ts";
import type { Dashboard } from "../state.ts";
import { STALE_MARK } from "../widgets/row.ts";
import { dialogWidth, drawDialog, drawField, rightOf, rowOf, WHEEL_ROWS } from "../widgets/shapes.ts";
import { type Handle, moved, overlay } from "./kind.ts";

const COLUMN = { least: 36, wanted: 44, gap: 2, most: 4 };
/** A longer label takes its room from its own words. */
const MAX_KEY_COLUMNS = 10;
/** The search line, and the blank one beneath it. */
const HEAD_ROWS = 2;

interface Help {
  first: readonly KeyContext[];
  search: Field;
  typing: boolean;
  scroll: number;
}

interface Group {
  title: string;
  /** `name` is what `[keys]` calls it. */
  entries: { label: Span; text: string; name: string }[];
}

/** The nine answers take one line, unless any has been given another key. */
function withAnswersJoined(bindings: readonly Binding[]): readonly Binding[] {
  const answers = bindings.filter(({ action, keys }) => keys.length === 1 && action === `choice_${keys[0]}`);
  if (answers.length < 9) return bindings;
  const joined = { action: "choice_1", keys: ["1–9"], help: "Choose that answer" };
  return bindings.flatMap((binding) => (binding === answers[0] ? joined : answers.includes(binding) ? [] : binding));
}

function groupsOf({ keymap, theme, caller }: Dashboard, context: KeyContext): Group[] {
  const bindings = withAnswersJoined(keymap[context]).filter(({ keys }) => keys.length > 0);
  const title = context.charAt(0).toUpperCase() + context.slice(1).replace("_", "-");
  return (context === "tree" ? byJob(bindings) : [[title, bindings] as const]).map(([job, held]) => ({
    title: job,
    entries: held.map(({ action, keys, help }) => ({
      label: span(
        keys.map((key) => attachedLabel(keymap, key, !!caller?.tmux)).join(keys.includes(",") ? " or " : ", "),
        theme.key,
      ),
      text: help,
      name: action,
    })),
  }));
}

function legend({ theme }: Dashboard): Group {
  const entries = [...STATES, "failed" as const].map((name) => {
    const { mark, style } = theme.states[name];
    return { label: span(mark, style), text: name, name };
  });
  const others = Object.entries({
    [SUPERVISION_MARKS.scheduled]: "scheduled",
    [PIN]: "pinned",
    [STALE_MARK]: "its program was replaced",
  }).map(([mark, text]) => ({ label: span(mark, theme.subtle), text, name: text }));
  return { title: "Marks", entries: [...entries, ...others] };
}

/** An entry stays if its keys, its words or its group's title hold every word. One character finds that key alone. */
function matching(groups: readonly Group[], search: string): Group[] {
  const words = search.toLowerCase().split(" ").filter(Boolean);
  const holds = (title: string, { label, text, name }: Group["entries"][number]): boolean =>
    search.length === 1 && words.length === 1
      ? label.text
          .toLowerCase()
          .split(/, | or /)
          .includes(search.toLowerCase())
      : words.every((word) => `${title} ${label.text} ${text} ${name}`.toLowerCase().includes(word));
  return groups
    .map(({ title, entries }) => ({ title, entries: entries.filter((entry) => holds(title, entry)) }))
    .filter(({ entries }) => entries.length > 0);
}

function blockOf({ theme }: Dashboard, { title, entries }: Group, width: number): Line[] {
  const widths = entries.map(({ label }) => textWidth(label.text));
  const keyColumns = Math.max(1, ...widths.filter((one) => one <= MAX_KEY_COLUMNS)) + 2;
  const rows = entries.flatMap(({ label, text }): Line[] => {
    const lead = Math.max(keyColumns, textWidth(label.text) + 2);
    if (lead + text.length <= width) return [[span(pad(label.text, lead), label.style), span(text)]];
    const lines = wrap(text, Math.max(1, width - keyColumns), 3);
    return (lead > keyColumns ? ["", ...lines] : lines).map((line, index) => [
      span(pad(index === 0 ? label.text : "", keyColumns), label.style),
      span(line),
    ]);
  });
  return [[span(title, theme.heading)], ...rows, []];
}

/** Each block goes to the shortest column, so the first are all at the top. */
function inColumns(blocks: readonly Line[][], count: number, width: number): Line[] {
  const columns = Array.from({ length: count }, (): Line[] => []);
  for (const block of blocks) columns.reduce((a, b) => (b.length < a.length ? b : a)).push(...block);
  return Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, row) =>
    columns.flatMap(({ [row]: line = [] }, index) =>
      index < count - 1 ? [...line, span(" ".repeat(Math.max(0, width + COLUMN.gap - lineWidth(line))))] : line,
    ),
  );
}

function measure(state: Dashboard, { first, search, scroll }: Help, over: Rect) {
  const width = dialogWidth(over, COLUMN.most * COLUMN.wanted);
  const count = Math.max(1, Math.min(COLUMN.most, Math.floor((width + COLUMN.gap) / (COLUMN.least + COLUMN.gap))));
  const each = Math.floor((width + COLUMN.gap) / count) - COLUMN.gap;
  const others = CONTEXTS.filter((context) => !first.includes(context));
  const [here = [], elsewhere = []] = [first, others].map((some) => some.flatMap((one) => groupsOf(state, one)));
  const lines = [[...here, legend(state)], elsewhere].flatMap((groups) =>
    inColumns(
      matching(groups, search.text).map((group) => blockOf(state, group, each)),
      count,
      each,
    ),
  );
  const rows = Math.max(1, over.height - 2 - HEAD_ROWS);
  const last = Math.max(0, lines.length - 1 - rows);
  return { width, lines, rows, last, at: Math.max(0, Math.min(scroll, last)) };
}

const NO_SEARCH = { search: field(""), typing: false, scroll: 0 };

const HELP: Handle<Help> = overlay({
  keys: "reader",
  offers: (_state, { typing }, action) => action === "close" || !typing,
  intercept(state, { search, typing }, input) {
    const key = input.type === "key" ? input.name : "";
    const action = actionFor(state.keymap.filter, key);
    if (action === "clear" && (typing || search.text !== "")) return [HELP.change(state, NO_SEARCH)];
    if (!typing) return actionFor(state.keymap.tree, key) === "filter" ? [HELP.change(state, { typing: true })] : null;
    if (action === "keep") return [HELP.change(state, { typing: false })];
    return action ? null : [HELP.change(state, { search: edit(search, input), scroll: 0 })];
  },
  onAction(state, help, action) {
    const { at, rows, last } = measure(state, help, layOut(state).body);
    const scroll = moved(action, at, rows, last);
    return [scroll === null ? HELP.close(state) : HELP.change(state, { scroll })];
  },
  draw(scene, help, over) {
    const { state, theme, frame, mouseAreas } = scene;
    const { width, lines, rows, last, at } = measure(state, help, over);
    const found = lines.length > 0 ? lines : [[span("No key matches.", theme.subtle)]];
    // It keeps its height while a search narrows it.
    const shown = Array.from({ length: HEAD_ROWS + rows }, (_, row) =>
      row < HEAD_ROWS ? [] : (found[at + row - HEAD_ROWS] ?? []),
    );
    const area = drawDialog(scene, over, { title: "Help", width, lines: shown, note: at < last ? "more ↓" : "" });
    mouseAreas.push({ area, wheel: (now, step) => [HELP.change(now, { scroll: at + step * WHEEL_ROWS })] });
    if (area.height < 1) return;
    const key = `${keyFor(state.keymap, "filter")} `;
    frame.write(area.x, area.y, [span(key, theme.key)], area.width);
    drawField(scene, rightOf(rowOf(area, 0), key.length), help.search, "search the keys", help.typing);
  },
});

/** The whole keymap, starting with the part that had the keyboard. */
export const openHelp = (state: Dashboard, first: readonly KeyContext[]): Dashboard =>
  HELP.open(state, { first, ...NO_SEARCH });
