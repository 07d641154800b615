// What one row of the tree says, in the columns that it has.

import { finishedIn } from "../../client/tree/panes.ts";
import type { NodeOf } from "../../client/tree/types.ts";
import { hasEnded, shownState } from "../../model/state.ts";
import { tallyOf } from "../../model/supervision.ts";
import { stateWords } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { clipLine, joinLines, type Line, lineWidth, type Span, span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { PIN, planColumns } from "../columns.ts";
import type { Note, Row, Scene } from "../state.ts";
import type { Look } from "../style/theme.ts";
import { summaryOf } from "../tree/summary.ts";
import { noteLine, noteSpan } from "./note.ts";
import { SEPARATOR } from "./shapes.ts";

const MIN_NAME_COLUMNS = 8;
export const STALE_MARK = "⚠";

/** A span whose one cell moves. */
export interface Moving extends Span {
  frames?: string;
}

const markOf = ({ mark, frames, style }: Look, moves = true): Moving => ({
  text: mark,
  style,
  frames: moves ? frames : "",
});

/** The last of `facts` go until the row fits. Then the name is cut, and `kept` goes last. */
function fitted(columns: number, lead: Line, name: Span, kept: Line, facts: Line[]): Line {
  const whole = [...lead, name, ...kept, ...facts.flat()];
  if (lineWidth(whole) <= columns) return whole;
  if (facts.length > 0) return fitted(columns, lead, name, kept, facts.slice(0, -1));
  const room = columns - lineWidth(lead) - lineWidth(kept);
  return room >= MIN_NAME_COLUMNS ? [...lead, ...clipLine([name], room), ...kept] : [...lead, name];
}

function factOf({ theme }: Scene, text: string | null | undefined | false, style: Style = theme.subtle): Line {
  return text ? [span(SEPARATOR, theme.subtle), span(text, style)] : [];
}

function cellLine(scene: Scene, cell: Note): Line {
  const shown = noteSpan(scene, cell);
  const [, added, removed] = (cell.column === "changes" && /^(\+\d+)( -\d+)$/.exec(shown.text)) || [];
  return added && removed ? [span(added, scene.theme.done), span(removed, scene.theme.failed)] : [shown];
}

/**
 * An agent's first line, in the columns of the whole fleet. `indent` is what stands before it, and `after` follows its
 * name. A name or a state that is too long for its column takes the room that it needs from the next.
 */
export function agentLine(scene: Scene, agent: Agent, columns: number, indent = 0, after: Line = []): Line {
  const { state, theme, clock } = scene;
  const { label, word, caveats, cells } = summaryOf(state, agent);
  const vendor = theme.vendor(agent.kind);
  const shown = shownState(agent);
  const look = theme.states[shown];
  const replaced = label?.replacesState ? label : null;
  const own = shown === "working" ? { ...look.style, fg: vendor.colour ?? look.style.fg } : look.style;
  const style = agent.retained || agent.reported ? theme.subtle : replaced ? theme[replaced.ink] : own;
  const lead = [
    replaced ? span(replaced.mark, style) : markOf({ ...look, style }, !agent.retained),
    span(vendor.mark && ` ${vendor.mark}`, hasEnded(agent.state) ? style : { fg: vendor.colour ?? style.fg }),
    span(" "),
  ];
  const isStale = agent.pid !== null && state.stale.get(agent.id) === agent.pid;
  const marks = [span(isStale ? ` ${STALE_MARK}` : "", theme.stale), ...after];
  const words = [...(word ? [[span(word, style)]] : []), ...caveats.map((caveat) => [noteSpan(scene, caveat)])];
  const status = joinLines(words, span(" "));

  const plan = planColumns(state.columnWidths, columns + indent);
  const stateAt = Math.min(plan.state - indent, columns - lineWidth(status));
  const nameEnd = status.length > 0 ? stateAt : (plan.cells[0]?.x ?? columns + indent + 1) - indent;
  const [name, nameRoom] = [span(agent.name, style), nameEnd - 1 - lineWidth(lead) - lineWidth(marks)];
  if (nameRoom < Math.min(MIN_NAME_COLUMNS, lineWidth([name]))) return [...lead, name];
  const line = [...lead, ...clipLine([name], nameRoom), ...marks];
  let end = lineWidth(line);
  const put = (x: number, cell: Line): void => {
    if (cell.length === 0 || x <= end) return;
    line.push(span(" ".repeat(x - end)), ...cell);
    end = x + lineWidth(cell);
  };
  put(stateAt, status);
  for (const { name: column, x, width, right } of plan.cells) {
    const cell: Note | false | undefined =
      column === "age"
        ? !(replaced && agent.supervision) && { text: clock.age(agent.since), ink: "subtle" }
        : cells[column];
    const text = cell ? clipLine(cellLine(scene, cell), width) : [];
    put(x - indent + (right ? Math.max(0, width - lineWidth(text)) : 0), text);
  }
  return line;
}

function paneLine(scene: Scene, { label, seen }: NodeOf<"pane">, columns: number): Line {
  const { theme, clock } = scene;
  const finished = finishedIn(seen);
  if (finished) {
    const marks = `${theme.states.exited.mark} ${theme.vendor(finished.kind).mark} `.replace(/ +$/, " ");
    return fitted(columns, [span(marks, theme.subtle)], span(label, theme.subtle), factOf(scene, "exited"), []);
  }
  if (!seen?.running) return [span(`▭   ${label}`, theme.subtle)];
  const { terminal_mode, started_at } = seen.process ?? {};
  const mark = theme.program(seen.running.split(" ")[0] ?? "") ?? (terminal_mode?.value === "raw" ? "▣" : "❯");
  const age = factOf(scene, started_at && clock.age(started_at));
  return fitted(columns, [markOf(theme.command), span(` ${mark} `, theme.muted)], span(label, theme.muted), age, []);
}

function taskLine(scene: Scene, { label, task, source, current, agent }: NodeOf<"task">, columns: number): Line {
  const { theme, clock } = scene;
  const alive = current && task.state === "running";
  const program = task.command && theme.program(task.command.split(" ")[0]?.split("/").at(-1) ?? "");
  const lead = [alive ? markOf(theme.command) : span("◷", theme.subtle), span(` ${program || "❯"} `, theme.subtle)];
  const basis = !current || agent.retained ? "last-observed" : source === "facts" && "tokens";
  const facts = [factOf(scene, basis), factOf(scene, task.started_at !== undefined && clock.age(task.started_at))];
  return fitted(columns, lead, span(label, alive ? theme.muted : theme.subtle), factOf(scene, task.state), facts);
}

export function rowLine(scene: Scene, { node, note, beneath, folded }: Row, columns: number, indent: number): Line {
  const { theme } = scene;
  if (note) return noteLine(scene, note, columns);
  const look = beneath && beneath !== "idle" && (folded || node.kind !== "agent") ? theme.states[beneath] : null;
  const urgent = look ? [span(` ${look.mark}`, look.style)] : [];
  // Its fold mark stands where the pin would.
  const pin = node.kind === "agent" && node.agent.pinned && folded !== null ? [span(` ${PIN}`, theme.subtle)] : [];
  switch (node.kind) {
    case "agent":
      return agentLine(scene, node.agent, columns, indent, [...pin, ...urgent]);
    case "pane":
      return paneLine(scene, node, columns);
    case "task":
      return taskLine(scene, node, columns);
    case "subagent":
      return [markOf(theme.states.working), span(` ${node.label}`, theme.subtle)];
    case "tab":
      return fitted(columns, [], span(node.label, theme.muted), urgent, []);
    case "workspace": {
      const where = [node.host !== "local" && node.host, node.adopted && node.server].flatMap((text) =>
        factOf(scene, text),
      );
      return fitted(columns, [], span(node.label || "unplaced", theme.heading), [...where, ...urgent], []);
    }
  }
}

export function headLine({ theme, clock }: Pick<Scene, "theme" | "clock">, agent: Agent): Line {
  const { style } = theme.states[shownState(agent)];
  return [
    span(agent.name, theme.heading),
    span(SEPARATOR, theme.subtle),
    span(tallyOf(agent) === "scheduled" ? "scheduled" : stateWords(agent), style),
    span(SEPARATOR + clock.age(agent.since), theme.subtle),
  ];
}
