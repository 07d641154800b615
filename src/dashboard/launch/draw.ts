import { basename } from "node:path";
import { nameHint } from "../../model/task-name.ts";
import { listing } from "../../model/words.ts";
import type { Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import { pad, textWidth } from "../../terminal/text.ts";
import { layOutArea } from "../../terminal/text-area.ts";
import { answerTo, failureOf } from "../requests.ts";
import type { Dashboard, Scene, Step } from "../state.ts";
import { dialogWidth, drawDialog, drawField, firstShown, paragraph, rightOf, rowOf } from "../widgets/shapes.ts";
import { completions, kindChoices, kindsWant, type LaunchForm, optionsOf, type Row, rowsOf } from "./form.ts";

const TASK_ROWS = 4;
const HELP_ROWS = 2;
/** The border and the two rules. */
const FRAME_ROWS = 4;
const LABEL_COLUMNS = 16;

/** As many as fit, from where the cursor stays on show. */
function sideBySide(items: readonly Line[], cursor: number, width: number): Line {
  const from = (first: number, last = items.length): Line =>
    items.slice(first, last).flatMap((item, at) => (at === 0 ? item : [span("  "), ...item]));
  let first = 0;
  while (first < cursor && lineWidth(from(first, cursor + 1)) > width - 2) first++;
  return from(first, first + width);
}

function kindLine({ state, theme }: Scene, form: LaunchForm, width: number): Line {
  const { kinds } = optionsOf(state, form);
  const choices = kindChoices(state, form);
  if (choices.length === 0) {
    const looked = answerTo(state, kindsWant(form)) ? "None is installed. Type a program." : "Looking…";
    return [span(failureOf(state, kindsWant(form)) ?? looked, theme.subtle)];
  }
  if (form.focus !== "kind") return [span(kinds.join(", "))];
  const cursor = Math.max(0, choices.indexOf(form.cursor ?? kinds[0] ?? ""));
  const items = choices.map((kind, at): Line => {
    const on = kinds.includes(kind);
    return [span(`${on ? "●" : "○"} ${kind}`, at === cursor ? theme.badge : on ? undefined : theme.subtle)];
  });
  return sideBySide(items, cursor, width);
}

function helpLines({ state, theme }: Scene, form: LaunchForm, row: Row | undefined, width: number): Line[] {
  if (form.refusal) return paragraph(form.refusal, width, HELP_ROWS, theme.error);
  if (form.submitted) return paragraph("Looking for installed agents…", width, HELP_ROWS, theme.subtle);
  const paths = completions(state, form);
  if (row?.key === "directory" && paths.length > 0) {
    const at = form.cycle?.at ?? -1;
    const items = paths.map((path, index) => [span(`${basename(path)}/`, index === at ? theme.badge : theme.subtle)]);
    return [sideBySide(items.slice(Math.max(0, at - 20), at + 40), Math.min(at, 20), width)];
  }
  if (row) return paragraph(row.help, width, HELP_ROWS, theme.subtle);
  const { kinds, worktree } = optionsOf(state, form);
  if (form.task.text.trim() === "")
    return paragraph("With no task, the agent starts and waits.", width, HELP_ROWS, theme.subtle);
  const names = kinds.map((kind) =>
    nameHint(basename(kind), form.task.text, kinds.length > 1 ? "prompt+kind" : "prompt"),
  );
  const where = worktree ? (kinds.length > 1 ? ", each in a new worktree" : ", in a new worktree") : "";
  return names.length > 0 ? paragraph(`Starts ${listing(names, 3)}${where}.`, width, HELP_ROWS, theme.subtle) : [];
}

export function drawLaunchForm(
  scene: Scene,
  form: LaunchForm,
  over: Rect,
  focusOn: (state: Dashboard, key: string) => Step,
): void {
  const { frame, state, theme, mouseAreas } = scene;
  const width = dialogWidth(over, 76);
  const rows = rowsOf(state, form);
  const at = rows.findIndex(({ key }) => key === form.focus);
  const room = over.height - FRAME_ROWS - HELP_ROWS;
  const taskRows = Math.max(1, Math.min(TASK_ROWS, room - rows.length));
  const count = Math.max(1, Math.min(rows.length, room - taskRows));
  const first = firstShown(at, rows.length, count);
  const shown = rows.slice(first, first + count);
  const column = Math.min(width >> 1, Math.max(LABEL_COLUMNS, ...rows.map(({ label }) => textWidth(label) + 4)));

  const task = layOutArea(form.task, { width, height: taskRows });
  const taskLines = Array.from(
    { length: taskRows },
    (_, row): Line =>
      row === 0 && form.task.text === "" ? [span("What should it do?", theme.subtle)] : [span(task.rows[row] ?? "")],
  );
  const rowLine = (row: Row): Line => {
    const active = row.key === form.focus;
    const label = span(pad(`${active ? "▌" : " "} ${row.label}`, column), active ? theme.key : theme.subtle);
    if (row.type === "kinds") return [label, ...kindLine(scene, form, width - column)];
    if (row.type === "text") return [label];
    const word = row.on ? "yes" : "no";
    return [label, span(active ? `‹ ${word} ›` : word, row.on || active ? undefined : theme.subtle)];
  };
  const help = helpLines(scene, form, rows[at], width);
  const rule = [span("─".repeat(width), theme.subtle)];
  const { host } = form.from;
  const inside = drawDialog(scene, over, {
    title: host ? `Launch an agent on ${host}` : form.from.worktree ? "Launch in a new worktree" : "Launch an agent",
    width,
    lines: [...taskLines, rule, ...shown.map(rowLine), rule, help[0] ?? [], help[1] ?? []],
    note: count < rows.length ? `${Math.max(0, at) + 1} of ${rows.length}` : "",
  });
  mouseAreas.push({ area: { ...inside, height: taskRows }, click: (now) => focusOn(now, "task") });
  for (const [index, row] of shown.slice(0, Math.max(0, inside.height - taskRows - 1)).entries()) {
    const area = rowOf(inside, taskRows + 1 + index);
    if (row.type === "text")
      drawField(scene, rightOf(area, column), row.value, row.placeholder, row.key === form.focus);
    mouseAreas.push({ area, click: (now) => focusOn(now, row.key) });
  }
  if (at < 0 && task.cursor.y < inside.height && task.cursor.x < inside.width)
    frame.cursor = { x: inside.x + task.cursor.x, y: inside.y + task.cursor.y };
}
