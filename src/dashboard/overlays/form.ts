// Labelled fields, checked in place. Every value is text.

import { after } from "../../model/values.ts";
import { edit, type Field, field } from "../../terminal/field.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { inKeys } from "../advice.ts";
import { isTexts, saved } from "../saved.ts";
import type { Dashboard, Step } from "../state.ts";
import { dialogWidth, drawDialog, drawField, firstShown, paragraph, rightOf, rowOf } from "../widgets/shapes.ts";
import { confirm } from "./confirm.ts";
import { type Handle, overlay } from "./kind.ts";

export type FormValues = Readonly<Record<string, string>>;

export interface FormField {
  key: string;
  label: string;
  help?: string;
  value?: string;
  placeholder?: string;
  /** With these it is chosen, by the arrows or Space, and not typed. */
  choices?: readonly string[];
}

export interface FormSpec {
  title: string;
  fields: readonly FormField[];
  /** What is wrong, by key. */
  check?(values: FormValues): Readonly<Record<string, string | undefined>>;
  /** The form is still open: close it with `closeForm`, or say why not with `refuseForm`. */
  submit(state: Dashboard, values: FormValues, forget: (state: Dashboard) => Dashboard): Step;
  /** What is typed is saved under this key, and comes back with the form, until `submit` calls `forget`. */
  keptAs?: string;
  editor?(state: Dashboard, values: FormValues): Step;
}

interface Form extends FormSpec {
  typed: Readonly<Record<string, Field>>;
  at: number;
  /** Problems show on fields that have been left or changed, and on all after a try at submitting. */
  touched: readonly string[];
  refusal: string | null;
}

const HELP_ROWS = 3;
const KEPT = saved("form", isTexts);

const forgetting =
  ({ keptAs }: FormSpec) =>
  (state: Dashboard): Dashboard =>
    keptAs ? KEPT.set(state, keptAs, undefined) : state;

const valuesOf = ({ typed }: Form): FormValues =>
  Object.fromEntries(Object.entries(typed).map(([key, { text }]) => [key, text]));

/** A choice is soon made again; words are not. */
const retyped = ({ fields, typed }: Form): FormField[] =>
  fields.filter(({ key, value = "", choices }) => !choices && ![value, ""].includes(typed[key]?.text ?? ""));

function leave(state: Dashboard, form: Form): Step {
  const act = (later: Dashboard): Step => [forgetting(form)(FORM.close(later))];
  const losses = retyped(form).map(({ key, label }) => `${label}: ${form.typed[key]?.text}`);
  if (losses.length === 0) return act(state);
  return confirm(state, {
    title: "Discard what you typed?",
    verb: "Discard",
    story: form.title,
    losses,
    local: true,
    act,
  });
}

const FORM: Handle<Form> = overlay({
  keys: "form",
  unsent: (_state, form) => (retyped(form).length > 0 ? [`what you typed in "${form.title}"`] : []),
  offers: (_state, form, action) => action !== "editor" || !!form.editor,
  onAction(state, form, action) {
    const { fields, at } = form;
    if (action === "close") return leave(state, form);
    if (action === "editor") return form.editor?.(state, valuesOf(form)) ?? [state];
    if (action !== "submit")
      return [FORM.change(state, { at: (at + fields.length + (action === "next_field" ? 1 : -1)) % fields.length })];
    const problems = form.check?.(valuesOf(form)) ?? {};
    const wrong = fields.findIndex(({ key }) => problems[key]);
    if (wrong < 0) return form.submit(FORM.change(state, { refusal: null }), valuesOf(form), forgetting(form));
    return [FORM.change(state, { at: wrong, touched: fields.map(({ key }) => key) })];
  },
  onInput(state, { fields, at, typed, touched, keptAs }, input) {
    const { key = "", choices } = fields[at] ?? {};
    const current = typed[key] ?? field("");
    const step = input.type === "key" ? { space: 1, right: 1, left: -1 }[input.name] : undefined;
    const next = !choices ? edit(current, input) : step ? field(after(choices, current.text, step)) : current;
    if (next === current) return [state];
    const kept = keptAs ? KEPT.set(state, keptAs, { ...KEPT.get(state, keptAs), [key]: next.text }) : state;
    return [
      FORM.change(kept, { typed: { ...typed, [key]: next }, touched: [...new Set([...touched, key])], refusal: null }),
    ];
  },
  draw(scene, form, over) {
    const { theme, mouseAreas } = scene;
    const { title, fields, typed, at, touched, refusal } = form;
    const width = dialogWidth(over, 72);
    const problems = form.check?.(valuesOf(form)) ?? {};
    const problemOf = (key: string): string | undefined => (touched.includes(key) ? problems[key] : undefined);
    const column = Math.min(width >> 1, Math.max(...fields.map(({ label }) => label.length)) + 4);
    const rows = Math.max(1, Math.min(fields.length, over.height - 3 - HELP_ROWS));
    const first = firstShown(at, fields.length, rows);
    const shown = fields.slice(first, first + rows);
    const lines = shown.map(({ key, label }, row): Line => {
      const active = first + row === at;
      return [
        span(problemOf(key) ? "! " : active ? "▌ " : "  ", problemOf(key) ? theme.error : theme.key),
        span(label, active ? theme.key : theme.subtle),
      ];
    });
    const wrong = refusal ?? problemOf(fields[at]?.key ?? "");
    const help = paragraph(wrong ?? fields[at]?.help ?? "", width, HELP_ROWS, wrong ? theme.error : theme.subtle);
    const foot = Array.from({ length: HELP_ROWS }, (_, row) => help[row] ?? []);
    const note = rows < fields.length ? `${at + 1} of ${fields.length}` : "";
    const inside = drawDialog(scene, over, { title, width, lines: [...lines, [], ...foot], note });
    for (const [row, { key, choices, placeholder = "" }] of shown.slice(0, inside.height).entries()) {
      const area = rightOf(rowOf(inside, row), column);
      const value = typed[key] ?? field("");
      const active = first + row === at;
      if (choices) {
        const chosen = value.text ? span(value.text) : span(placeholder || "—", theme.subtle);
        scene.frame.writeLines(area, [active ? [span("‹ "), chosen, span(" ›")] : [chosen]]);
      } else drawField(scene, area, value, placeholder, active);
      mouseAreas.push({ area: rowOf(inside, row), click: (state) => [FORM.change(state, { at: first + row })] });
    }
  },
});

export function openForm(state: Dashboard, spec: FormSpec, at = 0): Dashboard {
  const kept = spec.keptAs ? KEPT.get(state, spec.keptAs) : undefined;
  const typed = Object.fromEntries(spec.fields.map(({ key, value = "" }) => [key, field(kept?.[key] ?? value)]));
  return FORM.open(state, { ...spec, typed, at, touched: [], refusal: null });
}

export const closeForm = FORM.close;
export const refuseForm = (state: Dashboard, refusal: string): Dashboard =>
  FORM.change(state, { refusal: inKeys(state.keymap, refusal) });

/** Fills in a field of the open form of this title, once its choices are known. */
export function changeField(state: Dashboard, title: string, key: string, change: Partial<FormField>): Dashboard {
  const form = FORM.read(state);
  if (form?.title !== title) return state;
  const fields = form.fields.map((one) => (one.key === key ? { ...one, ...change } : one));
  return FORM.change(state, { fields, typed: { ...form.typed, [key]: field(change.value ?? "") } });
}
