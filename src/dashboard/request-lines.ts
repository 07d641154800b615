// What a dialog asks, and its choices.
import { CUT_NOTE, choiceNumber } from "../model/answer.ts";
import type { Agent, Dialog } from "../protocol/views.ts";
import { type Line, span } from "../terminal/spans.ts";
import type { Style } from "../terminal/style.ts";
import { chop, sanitise } from "../terminal/text.ts";
import type { Theme } from "./style/theme.ts";

/** Each line of the text starts a row. A row that only continues one is marked. */
export function requestLines(text: string, columns: number, theme: Theme, style?: Style): Line[] {
  return text.split("\n").flatMap((line) => {
    const whole = sanitise(line);
    const [first = ""] = chop(whole, columns);
    const rest = first === whole ? [] : chop(whole.slice(first.length), Math.max(1, columns - 2));
    return [[span(first, style)], ...rest.map((row) => [span("↪ ", theme.subtle), span(row, style)])];
  });
}

/** `ticked` holds the numbers picked so far, in a question that takes several answers. */
export function choiceLines(dialog: Dialog, columns: number, theme: Theme, ticked?: ReadonlySet<number>): Line[] {
  return dialog.choices.flatMap((label, index) => {
    const number = choiceNumber(dialog, index);
    const box = dialog.multiple && ticked ? `[${ticked.has(number) ? "x" : " "}] ` : "";
    const rows = chop(box + sanitise(label), Math.max(1, columns - 3));
    return rows.map((row, at) => [span(at === 0 ? `${number} ` : "  ", theme.key), span(row)]);
  });
}

/** All that Radar knows of a request, and then its choices. */
export function wholeRequest(agent: Agent, columns: number, theme: Theme, ticked?: ReadonlySet<number>): Line[] {
  const { dialog, detail } = agent;
  return [
    ...requestLines(dialog?.text || (detail ?? ""), columns, theme, theme.states.blocked.style),
    ...(dialog?.cut ? chop(CUT_NOTE, columns).map((row) => [span(row, theme.warning)]) : []),
    ...(dialog ? choiceLines(dialog, columns, theme, ticked) : []),
  ];
}
