import { span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { pad, sanitise, wrap } from "../../terminal/text.ts";
import type { PageLine, PageScene } from "../state.ts";

export type Fact = [label: string, value: string | number | null | undefined | false, style?: Style];

const LABEL_COLUMNS = 13;
const MAX_FACT_LINES = 500;

export const TERMINAL_MODES = { raw: "taken over: raw, no echo", line: "line by line" };

export const BLANK: PageLine = { line: [] };

/** One column of values. A long one goes on under that column, and an absent one draws nothing. */
export function facts({ theme, width }: PageScene, given: readonly Fact[]): PageLine[] {
  const column = Math.min(LABEL_COLUMNS, width >> 1);
  return given.flatMap(([label, value, style = theme.muted]) => {
    const text = value || value === 0 ? sanitise(String(value)) : "";
    const lines = wrap(text, width - column, MAX_FACT_LINES);
    const apart = label.length >= column && lines.length > 0;
    return [
      ...(apart ? [{ line: [span(label, theme.subtle)] }] : []),
      ...lines.map((line, index) => ({
        line: [span(pad(index === 0 && !apart ? label : "", column), theme.subtle), span(line, style)],
      })),
    ];
  });
}

export function prose({ width }: PageScene, text: string, style?: Style): PageLine[] {
  return wrap(sanitise(text), width, MAX_FACT_LINES).map((line) => ({ line: [span(line, style)] }));
}

export const heading = ({ theme }: PageScene, text: string): PageLine => ({ line: [span(text, theme.heading)] });

/** A heading and its lines, or nothing if there are none. */
export const section = (scene: PageScene, title: string, lines: PageLine[]): PageLine[] =>
  lines.length > 0 ? [BLANK, heading(scene, title), ...lines] : [];

/** `closed` is what stays readable while it is shut. */
export function block(
  scene: PageScene,
  id: string,
  label: string,
  body: () => PageLine[],
  closed: PageLine[] = [],
): PageLine[] {
  const open = scene.state.details.open.has(id);
  return [
    { line: [span(open ? "▾ " : "▸ ", scene.theme.key), span(label, scene.theme.muted)], block: id },
    ...(open ? body() : closed),
  ];
}
