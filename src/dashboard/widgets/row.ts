// What one row of the tree says, in the columns that it has.

import { finishedIn } from "../../client/tree/panes.ts";
import type { NodeOf } from "../../client/tree/types.ts";
import { hasEnded, type ShownState, shownState } from "../../model/state.ts";
import { stateWords } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { clipLine, type Line, lineWidth, type Span, span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import type { Note, Row, Scene } from "../state.ts";
import type { Look } from "../style/theme.ts";
import { SEPARATOR } from "./shapes.ts";

/** The mark alone says these. */
const QUIET: readonly ShownState[] = ["working", "waiting", "idle"];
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

const noteText = ({ clock }: Scene, { text }: Note): string => (typeof text === "string" ? text : text(clock));

/** `facts` go in the order of `dropped` until the row fits. Then the name is cut, and the state goes last. */
function fitted(
  columns: number,
  lead: Line,
  name: Span,
  kept: Line,
  facts: Line[],
  dropped = facts.toReversed(),
): Line {
  const shown = new Set(facts);
  const whole = (): Line => [...lead, name, ...kept, ...[...shown].flat()];
  for (const fact of dropped) if (lineWidth(whole()) > columns) shown.delete(fact);
  const room = columns - lineWidth(lead) - lineWidth(kept);
  if (lineWidth(whole()) <= columns) return whole();
  return room >= MIN_NAME_COLUMNS ? [...lead, ...clipLine([name], room), ...kept] : [...lead, name];
}

function factOf({ theme }: Scene, text: string | null | undefined | false, style: Style = theme.subtle): Line {
  return text ? [span(SEPARATOR, theme.subtle), span(text, style)] : [];
}

export function agentLine(scene: Scene, agent: Agent, columns: number): Line {
  const { state, theme, clock } = scene;
  const fact = (text: string | null | undefined | false, style?: Style): Line => factOf(scene, text, style);
  const vendor = theme.vendor(agent.kind);
  const shown = shownState(agent);
  const look = theme.states[shown];
  const own = shown === "working" ? { ...look.style, fg: vendor.colour ?? look.style.fg } : look.style;
  const style = agent.retained ? theme.subtle : own;
  const stateLabel = state.features.map((feature) => feature.stateLabel?.(state, agent)).find(Boolean);
  const replaced = stateLabel?.replacesState ? stateLabel : null;

  const lead = [
    replaced ? span(replaced.mark, theme[replaced.ink]) : markOf({ ...look, style }, !agent.retained),
    span(vendor.mark && ` ${vendor.mark}`, hasEnded(agent.state) ? style : { fg: vendor.colour ?? style.fg }),
    span(" "),
  ];
  const words = agent.reason === "stopped" ? "stopped" : shown;
  const kept = [
    span(agent.pid !== null && state.stale.get(agent.id) === agent.pid ? ` ${STALE_MARK}` : "", theme.stale),
    ...fact(!replaced && !QUIET.includes(shown) && words, style),
    ...(stateLabel
      ? fact(`${replaced ? "" : `${stateLabel.mark} `}${noteText(scene, stateLabel)}`, theme[stateLabel.ink])
      : []),
  ];
  const unresolved = agent.registration?.join === "unresolved";
  const held = fact(unresolved ? "unresolved" : agent.retained && "retained", theme.retained);
  const muted = fact(agent.muted ? "muted" : agent.snoozed && "snoozed");
  const age = fact(!replaced && clock.age(agent.since));
  const model = fact(agent.model && agent.model + (agent.thinking ? `:${agent.thinking}` : ""));
  const running = agent.background > 0 && !hasEnded(agent.state);
  const background = running
    ? [...fact(`${agent.background} bg `), markOf({ ...theme.command, style: theme.subtle })]
    : [];
  const queued = fact(agent.queued > 0 && `${agent.queued} queued`);
  const more = state.features
    .flatMap((feature) => feature.facts?.(state, agent) ?? [])
    .map((note) => fact(noteText(scene, note), theme[note.ink]));
  const adopted = fact(agent.adopted && "adopted");
  return fitted(
    columns,
    lead,
    span(agent.name, style),
    kept,
    [held, muted, age, model, background, queued, ...more, adopted],
    [adopted, model, ...more.toReversed(), age, background, queued, muted, held],
  );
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

export function rowLine(scene: Scene, { node, note, beneath, folded }: Row, columns: number): Line {
  const { theme } = scene;
  if (note) return [span(`  ${noteText(scene, note)}`, theme[note.ink])];
  const look = beneath && beneath !== "idle" && (folded || node.kind !== "agent") ? theme.states[beneath] : null;
  const urgent = look ? [span(` ${look.mark}`, look.style)] : [];
  switch (node.kind) {
    case "agent":
      return [...agentLine(scene, node.agent, columns - lineWidth(urgent)), ...urgent];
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
    span(stateWords(agent), style),
    span(SEPARATOR + clock.age(agent.since), theme.subtle),
  ];
}
