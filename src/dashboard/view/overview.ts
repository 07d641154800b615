import { plural, stateWords, withTilde } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { inset, type Rect } from "../../terminal/frame.ts";
import { type Line, span } from "../../terminal/spans.ts";
import { pad, sanitise, wrap } from "../../terminal/text.ts";
import { selectedAgent } from "../state.ts";
import { drawPanel, type Scene } from "./scene.ts";

const LABEL_COLUMNS = 11;
const MAX_DETAIL_LINES = 6;
const MAX_FACT_LINES = 3;
const ROOMY_HEIGHT = 12;

export function drawOverview(scene: Scene, panel: Rect): void {
  const { frame, state, theme, clock } = scene;
  drawPanel(frame, panel, theme.border, "Overview");
  const agent = selectedAgent(state);
  if (!agent) return;

  const area = inset(panel, 2, 1);
  const { mark, style } = theme.states[agent.state];
  const gap: Line[] = area.height >= ROOMY_HEIGHT ? [[]] : [];
  const choices = agent.dialog?.choices ?? [];
  const story = [
    ...wrap(sanitise(agent.detail ?? ""), area.width, MAX_DETAIL_LINES).map((line) => [span(line)]),
    ...choices.map((choice, index) => [span(`${index + 1}. `, theme.subtle), span(choice)]),
  ];
  const facts = factsOf(agent, state.home).flatMap(([label, value]) =>
    wrap(sanitise(value || ""), area.width - LABEL_COLUMNS, MAX_FACT_LINES).map((line, index) => [
      span(pad(index === 0 ? label : "", LABEL_COLUMNS), theme.subtle),
      span(line),
    ]),
  );
  frame.writeLines(area, [
    [span(agent.name, theme.heading)],
    [span(`${mark} ${stateWords(agent)}`, style), span(` · ${clock.age(agent.since)}`, theme.subtle)],
    ...(story.length > 0 ? [...gap, ...story] : []),
    ...gap,
    ...facts,
  ]);
}

/** A fact with no value is left out. */
function factsOf(agent: Agent, home: string): [label: string, value: string | null | false][] {
  return [
    ["Kind", agent.kind],
    ["Model", agent.model],
    ["Directory", withTilde(agent.cwd, home)],
    ["Workspace", agent.workspace],
    ["Turns", agent.turn > 0 && String(agent.turn)],
    ["Subagents", agent.subagents > 0 && String(agent.subagents)],
    ["Background", agent.background > 0 && plural(agent.background, "command")],
    ["Queued", agent.queued > 0 && plural(agent.queued, "prompt")],
    ["Server", agent.adopted && `${agent.server} (adopted)`],
    ["Unresolved", agent.registration?.problem ?? null],
    ["Owner", agent.registration?.owner ?? null],
    ["Pane", agent.location?.pane ?? null],
    ["PID", agent.pid !== null && String(agent.pid)],
    ["Session", agent.session_id],
  ];
}
