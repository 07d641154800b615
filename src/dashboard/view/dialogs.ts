import { plural } from "../../model/words.ts";
import { scrolled } from "../../terminal/field.ts";
import { contains, type Rect } from "../../terminal/frame.ts";
import { type Line, type Span, span } from "../../terminal/spans.ts";
import { pad, wrap } from "../../terminal/text.ts";
import { type Confirmation, type LaunchForm, launchChoices } from "../state.ts";
import { dialogWidth, drawDialog, highlight, type Scene } from "./scene.ts";

const VERBS = {
  stop: { label: "Stop", outcome: "Its process ends. It stays listed, and can be started again." },
  restart: { label: "Restart", outcome: "Its process ends and starts again, with its conversation if it can." },
  forget: { label: "Forget", outcome: "Its record and last screen are removed, and its name is freed." },
};

export function drawConfirmation(scene: Scene, { verb, target, button }: Confirmation, over: Rect): void {
  const { theme } = scene;
  const { label, outcome } = VERBS[verb];
  const width = dialogWidth(over, 48);
  const losses = [
    (target.state === "working" || target.state === "blocked") && "its turn in flight",
    target.background > 0 && plural(target.background, "background command"),
    target.queued > 0 && verb !== "restart" && plural(target.queued, "queued prompt"),
  ].filter(Boolean);
  const warning = losses.length > 0 ? `May be lost: ${losses.join(", ")}.` : "";
  const pushButton = (text: string, chosen: boolean): Span =>
    chosen ? span(`[ ${text} ]`, theme.badge) : span(`  ${text}  `);

  const story: Line[] = [
    [],
    ...wrap(outcome, width, 3).map((line) => [span(line)]),
    ...wrap(warning, width, 3).map((line) => [span(line, theme.tones.warning)]),
    [],
  ];
  const buttons = [pushButton("Cancel", button === "cancel"), span("  "), pushButton(label, button === "confirm")];
  const lines = over.height >= story.length + 4 ? [...story, buttons, []] : [buttons];
  drawDialog(scene, over, { title: `${label} ${target.name}?`, width, lines });
}

const LABEL_COLUMNS = 11;
const MAX_CHOICE_ROWS = 8;
// The border, the two fields and the blank lines around them.
const FORM_ROWS = 7;

export function drawLaunchForm(scene: Scene, form: LaunchForm, over: Rect): void {
  const { frame, state, theme } = scene;
  const width = dialogWidth(over, 58);
  const fieldLine = (name: LaunchForm["focus"], label: string, placeholder: string): Line => {
    const { text } = scrolled(form[name], width - LABEL_COLUMNS);
    const labelStyle = form.focus === name ? theme.key : theme.subtle;
    return [span(pad(label, LABEL_COLUMNS), labelStyle), text ? span(text) : span(placeholder, theme.subtle)];
  };

  // The list keeps its height while the user types, so that the fields stay where they are.
  const listRows = Math.max(1, Math.min(MAX_CHOICE_ROWS, (state.kinds?.length ?? 0) + 1, over.height - FORM_ROWS));
  const first = Math.max(0, form.choice - listRows + 1);
  const choices = launchChoices(form, state.kinds);
  const indent = span(" ".repeat(LABEL_COLUMNS - 1));
  const list = Array.from({ length: listRows }, (_, row): Line => {
    const choice = choices[first + row];
    if (choice === undefined) {
      const note = state.kinds ? " No known agent is on your login shell's PATH." : " Looking for installed agents…";
      return row === 0 ? [indent, span(note, theme.subtle)] : [];
    }
    const bar = span(first + row === form.choice ? "▌" : " ", theme.title);
    return [indent, bar, span(choice), span(state.kinds?.includes(choice) ? "" : "  as typed", theme.subtle)];
  });

  const gap: Line[] = over.height > FORM_ROWS ? [[]] : [];
  const program = fieldLine("program", "Program", "choose below, or type any program");
  const directory = fieldLine("directory", "Directory", state.cwd);
  const lines = [...gap, program, ...list, ...gap, directory, ...gap];
  const inside = drawDialog(scene, over, { title: "Launch an agent", width, lines });

  const x = inside.x + LABEL_COLUMNS;
  const chosen = { x: x - 1, y: inside.y + lines.indexOf(program) + 1 + form.choice - first };
  if (choices[form.choice] !== undefined && contains(inside, chosen)) {
    highlight(scene, { ...chosen, width: width - LABEL_COLUMNS + 1, height: 1 });
  }
  const cursor = {
    x: x + scrolled(form[form.focus], width - LABEL_COLUMNS).column,
    y: inside.y + lines.indexOf(form.focus === "program" ? program : directory),
  };
  if (contains(inside, cursor)) frame.cursor = cursor;
}
