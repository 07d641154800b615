// One agent's recap as lines. It brings the Markdown parser with it.
import { type Inks, markdownLines } from "../../../terminal/markdown/render.ts";
import { type Line, lineWidth, span } from "../../../terminal/spans.ts";
import type { Style } from "../../../terminal/style.ts";
import { pad } from "../../../terminal/text.ts";
import { wrapLine } from "../../../terminal/wrap-line.ts";
import type { AgentRecap } from "./recap.ts";
import { type RecapRow, recapRows } from "./recap-words.ts";

type RecapInks = Inks & Record<"error" | "warning", Style>;

const LABEL_COLUMNS = 9;
const ANSWER_LINES = 6;

function textLines({ label, text, tone }: RecapRow, width: number, inks: RecapInks): Line[] {
  if (label !== "answered")
    return wrapLine([span(text, tone ? inks[tone] : label === "asked" ? { bold: true } : {})], width);
  const lines = markdownLines(text, width, inks).filter((line) => lineWidth(line) > 0);
  return lines.length > ANSWER_LINES ? [...lines.slice(0, ANSWER_LINES - 1), [span("…", inks.subtle)]] : lines;
}

/** In groups, which may be set apart. */
export function recapLines(agent: AgentRecap, most: number, width: number, inks: RecapInks): Line[][] {
  const linesOf = (row: RecapRow): Line[] =>
    textLines(row, width - LABEL_COLUMNS, inks).map((line, index) => [
      span(pad(index === 0 ? row.label : "", LABEL_COLUMNS), inks.subtle),
      ...line,
    ]);
  return recapRows(agent, most).map((rows) => rows.flatMap(linesOf));
}
