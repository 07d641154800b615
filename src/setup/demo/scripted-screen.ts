// What the scripted agent draws: the layout of Claude Code, plainly labelled as an imitation.

interface ScriptedDialog {
  heading: string[];
  choices: string[];
  selected: number;
}

export interface Scene {
  transcript: string[];
  /** The line above the input box while it works. */
  spinner: string | null;
  draft: string;
  dialog: ScriptedDialog | null;
  /** Its permission mode, in the words of the footer. */
  mode?: string;
}

const DRAFT_ROWS = 6;

function wrap(line: string, columns: number): string[] {
  // Half the width holds a row of wide characters too.
  const perRow = Math.max(1, /[^ -~]/.test(line) ? columns >> 1 : columns);
  return line.match(new RegExp(`.{1,${perRow}}`, "gu")) ?? [""];
}

function liveArea({ spinner, draft, dialog, mode }: Scene, columns: number): string[] {
  const rule = "─".repeat(columns);
  if (dialog) {
    const choices = dialog.choices.map(
      (choice, index) => ` ${index === dialog.selected ? "❯" : " "} ${index + 1}. ${choice}`,
    );
    return [rule, ...dialog.heading.map((line) => ` ${line}`), ...choices, "", " enter to select · esc to cancel"];
  }
  const rows = draft
    .slice(-DRAFT_ROWS * columns)
    .split("\n")
    .flatMap((line) => wrap(line.replaceAll("\t", "    "), columns - 4))
    .slice(-DRAFT_ROWS);
  const hint = draft ? "" : spinner ? " · esc to interrupt" : " · ? for shortcuts";
  return [
    ...(spinner ? [spinner, ""] : []),
    rule,
    ...rows.map((row, index) => `${index === 0 ? "❯" : " "} ${row}`),
    rule,
    `  ${mode ? `${mode} on · ` : ""}scripted agent${hint}`,
  ];
}

export function sceneRows(scene: Scene, columns: number, rows: number): string[] {
  const history = scene.transcript
    .slice(-rows)
    .map((line) => line.slice(0, /[^ -~●❯✻·∷]/.test(line) ? columns >> 1 : columns));
  return ["Scripted agent: no model is behind it", "", ...history, ...liveArea(scene, columns)].slice(-rows);
}

export function frame(rows: readonly string[]): string {
  return `\x1b[H${rows.map((row) => `\x1b[2K${row}`).join("\r\n")}\x1b[J`;
}
