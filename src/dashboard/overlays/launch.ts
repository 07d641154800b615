// Choosing what to launch, and where.

import { resolve } from "node:path";
import { withoutTilde, withTilde } from "../../model/words.ts";
import type { Params } from "../../protocol/methods.ts";
import { edit, type Field, field } from "../../terminal/field.ts";
import { contains } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { pad } from "../../terminal/text.ts";
import { answerTo, ask, failureOf, operate, showMessage, want, whyOffline, withNotes } from "../requests.ts";
import type { Dashboard, Step, Want } from "../state.ts";
import { dialogWidth, drawDialog, drawField, gutter, highlight, rightOf, rowOf } from "../widgets/shapes.ts";
import { type Handle, overlay } from "./kind.ts";

export type LaunchParams = Params<"radar.agent.launch">;

interface LaunchForm {
  title: string;
  /** `place` holds only while the directory is left as it was. */
  params: Omit<LaunchParams, "kind">;
  focus: "program" | "directory";
  program: Field;
  directory: Field;
  choice: number;
  /** That of `params.host`, from which `~` and relative paths then start. */
  farHome: string | undefined;
}

const kindsFor = ({ params: { host } }: LaunchForm): Want<"radar.kinds"> => want("radar.kinds", { host });
const LABEL_COLUMNS = 11;
const MAX_CHOICE_ROWS = 8;
// The border, the two fields and the blank lines around them.
const FORM_ROWS = 7;

export function launch(state: Dashboard, params: LaunchParams): Step {
  return operate(state, {
    doing: `Launching ${params.kind}`,
    method: "radar.agent.launch",
    params,
    done: ({ agent, notes }) => withNotes(`Launched ${agent.name}.`, notes),
    next: (later, { agent }) => [{ ...later, awaited: agent.id }, ask("radar.agent.ready", { agent: agent.id })],
  });
}

/** The installed kinds that match what was typed, then the typed text itself, as any other program. */
function choicesOf(state: Dashboard, form: LaunchForm): string[] {
  const typed = form.program.text.trim();
  const matching = (answerTo(state, kindsFor(form))?.kinds ?? []).filter((kind) => kind.startsWith(typed));
  if (typed === "") return matching;
  return matching.includes(typed) ? [typed, ...matching.filter((kind) => kind !== typed)] : [...matching, typed];
}

function submit(state: Dashboard, form: LaunchForm): Step {
  const program = choicesOf(state, form)[form.choice];
  const refusal = whyOffline(state);
  if (refusal !== null || program === undefined)
    return showMessage(state, refusal ?? "Type the name of a program to launch.", "warning");
  const home = form.farHome ?? state.home;
  const cwd = resolve(form.farHome ?? state.cwd, withoutTilde(form.directory.text, home));
  const place = cwd === form.params.cwd ? form.params.place : undefined;
  return launch(LAUNCH.close(state), { ...form.params, kind: withoutTilde(program, home), cwd, place });
}

const LAUNCH: Handle<LaunchForm> = overlay({
  keys: "launch",
  wants: (_state, form) => [kindsFor(form)],
  onAction(state, form, action) {
    const count = Math.max(1, choicesOf(state, form).length);
    if (action === "submit") return submit(state, form);
    if (action === "close") return [LAUNCH.close(state)];
    if (action === "swap") return [LAUNCH.change(state, { focus: form.focus === "program" ? "directory" : "program" })];
    return [LAUNCH.change(state, { choice: (form.choice + count + (action === "down" ? 1 : -1)) % count })];
  },
  onInput(state, form, input) {
    if (form.focus === "directory") return [LAUNCH.change(state, { directory: edit(form.directory, input) })];
    const program = edit(form.program, input);
    return [LAUNCH.change(state, { program, choice: program.text === form.program.text ? form.choice : 0 })];
  },
  draw(scene, form, over) {
    const { state, theme } = scene;
    const kinds = answerTo(state, kindsFor(form))?.kinds;
    const width = dialogWidth(over, 58);
    const label = (name: LaunchForm["focus"], text: string): Line => [
      span(pad(text, LABEL_COLUMNS), form.focus === name ? theme.key : theme.subtle),
    ];

    // The list keeps its height while the user types, so that the fields stay where they are.
    const listRows = Math.max(1, Math.min(MAX_CHOICE_ROWS, (kinds?.length ?? 0) + 1, over.height - FORM_ROWS));
    const first = Math.max(0, form.choice - listRows + 1);
    const choices = choicesOf(state, form);
    const indent = span(" ".repeat(LABEL_COLUMNS - 1));
    const nothing =
      failureOf(state, kindsFor(form)) ??
      (kinds ? "No known agent is on your login shell's PATH." : "Looking for installed agents…");
    const list = Array.from({ length: listRows }, (_, row): Line => {
      const choice = choices[first + row];
      if (choice === undefined) return row === 0 ? [indent, span(` ${nothing}`, theme.subtle)] : [];
      return [
        indent,
        gutter(scene, first + row === form.choice),
        span(choice),
        span(kinds?.includes(choice) ? "" : "  as typed", theme.subtle),
      ];
    });

    const gap: Line[] = over.height > FORM_ROWS ? [[]] : [];
    const [program, directory] = [label("program", "Program"), label("directory", "Directory")];
    const lines = [...gap, program, ...list, ...gap, directory, ...gap];
    const inside = drawDialog(scene, over, { title: form.title, width, lines });
    const chosen = rightOf(rowOf(inside, lines.indexOf(program) + 1 + form.choice - first), LABEL_COLUMNS - 1);
    if (choices[form.choice] !== undefined && contains(inside, chosen)) highlight(scene, chosen);
    for (const [name, line, placeholder] of [
      ["program", program, "choose below, or type any program"],
      ["directory", directory, form.farHome ?? state.cwd],
    ] as const) {
      const area = rightOf(rowOf(inside, lines.indexOf(line)), LABEL_COLUMNS);
      if (contains(inside, area)) drawField(scene, area, form[name], placeholder, form.focus === name);
    }
  },
});

export function openLaunchForm(
  state: Dashboard,
  params: LaunchForm["params"],
  title = "Launch an agent",
  farHome?: string,
): Step {
  const directory = field(withTilde(params.cwd, farHome ?? state.home));
  return [LAUNCH.open(state, { title, params, focus: "program", program: field(""), directory, choice: 0, farHome })];
}
