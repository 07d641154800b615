// The tree, or what stands in for it while there are no agents.
import { needsYou, type State } from "../../model/state.ts";
import { stateWords } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import type { Rect } from "../../terminal/frame.ts";
import { clipLine, type Line, lineWidth, type Span, span } from "../../terminal/spans.ts";
import { sanitise, wrap } from "../../terminal/text.ts";
import { keyFor } from "../keys.ts";
import type { Layout } from "../layout.ts";
import { type Row, rowIndexOf } from "../tree.ts";
import { drawPanel, highlight, type Scene } from "./scene.ts";

/** The mark alone says these. */
const QUIET: readonly State[] = ["working", "waiting", "idle"];
const SEPARATOR = " · ";
const MIN_NAME_COLUMNS = 8;
// Any narrower, and the connectors and the gutter would crowd out the names.
const MIN_WIDTH_FOR_CONNECTORS = 24;

export function drawFleet(scene: Scene, { tree, treePanel }: Layout): void {
  const { frame, state, theme } = scene;
  if (treePanel) drawPanel(frame, treePanel, theme.activeBorder, "Fleet", position(scene, tree));
  if (state.rows.length === 0) drawCentred(scene, tree, placeholder(scene, tree.width));
  for (const [index, row] of state.rows.slice(state.scroll, state.scroll + tree.height).entries()) {
    drawRow(scene, row, { ...tree, y: tree.y + index, height: 1 });
  }
}

/** Where the selection is, once the tree is too long to show whole. */
function position({ state: { rows, selected, agents } }: Scene, tree: Rect): string {
  if (rows.length <= tree.height) return "";
  const above = rows.slice(0, rowIndexOf(rows, selected)).filter((row) => row.kind === "agent");
  return `${above.length + 1} of ${agents.size}`;
}

function drawRow(scene: Scene, row: Row, area: Rect): void {
  const { frame, state, theme } = scene;
  const roomy = area.width >= MIN_WIDTH_FOR_CONNECTORS;
  const selected = "agent" in row && row.agent.id === state.selected;
  // The bar shows the selection where there is no colour to fill it with.
  const lead = [span(selected ? "▌" : " ", theme.title), span(roomy ? row.prefix : "", theme.subtle)];
  const columns = area.width - lineWidth(lead) - (roomy ? 1 : 0);
  frame.write(area.x, area.y, [...lead, ...rowContent(scene, row, columns)], lineWidth(lead) + columns);

  if (state.source.status !== "current") frame.restyle(area, () => theme.subtle);
  else if (row.kind === "agent") {
    const { mark, frames } = theme.states[row.agent.state];
    if (frames) scene.motions.push({ x: area.x + lineWidth(lead), y: area.y, mark, frames });
  }
  if (selected) highlight(scene, area);
}

function rowContent(scene: Scene, row: Row, columns: number): Line {
  const { theme } = scene;
  if (row.kind === "agent") return agentLine(scene, row.agent, columns);
  if (row.kind === "detail") {
    const { state, reason, detail } = row.agent;
    const urgent = reason === "error" ? theme.tones.error : theme.states[state].style;
    return [span(`  ${detail}`, needsYou(state) ? { fg: urgent.fg } : theme.subtle)];
  }
  const { mark, style } = theme.states[row.state];
  const server = row.kind === "workspace" && row.server ? SEPARATOR + row.server : "";
  return [
    span(row.label, row.kind === "workspace" ? theme.heading : {}),
    span(server, theme.subtle),
    span(row.state === "idle" ? "" : ` ${mark}`, style),
  ];
}

function agentLine({ theme, clock }: Scene, agent: Agent, columns: number): Line {
  const { mark, style } = theme.states[agent.state];
  const name = span(`${mark} ${agent.name}`, style);
  const fact = (text: string | null | false): Span => span(text ? SEPARATOR + text : "", theme.subtle);
  const words = agent.reason === "stopped" ? "stopped" : agent.reason === "error" ? stateWords(agent) : agent.state;
  const word = QUIET.includes(agent.state)
    ? []
    : [span(SEPARATOR, theme.subtle), span(words, agent.reason === "error" ? theme.tones.error : style)];

  const kind = fact(agent.kind);
  const model = fact(agent.model);
  const background = fact(agent.background > 0 && `${agent.background} bg`);
  const queued = fact(agent.queued > 0 && `${agent.queued} queued`);
  const adopted = fact(agent.adopted && "adopted");
  const standing = fact(agent.registration?.join === "unresolved" ? "unresolved" : agent.retained && "retained");
  const age = span(`  ${clock.age(agent.since)}`, theme.subtle);

  let line = [name, ...word, standing, kind, model, background, queued, adopted, age];
  for (const spare of [model, age, kind, adopted, background, queued, standing]) {
    if (lineWidth(line) > columns) line = line.filter((part) => part !== spare);
  }
  const slack = columns - lineWidth(line);
  if (slack >= 0) return line.includes(age) ? [...line.slice(0, -1), span(" ".repeat(slack)), age] : line;
  // The name gives way to the state's word, until too little of it would be left.
  const nameRoom = columns - lineWidth(word);
  return nameRoom >= MIN_NAME_COLUMNS ? [...clipLine([name], nameRoom), ...word] : [name];
}

function placeholder({ state, theme }: Scene, width: number): Line[] {
  const { source } = state;
  if (source.status === "connecting") return [[span("Connecting…", theme.subtle)]];
  if (source.status === "unavailable") {
    return [
      [span("The daemon cannot be reached.", theme.tones.error)],
      [],
      ...wrap(sanitise(source.cause), Math.min(70, width - 2), 8).map((line) => [span(line)]),
      [],
      [span("Radar keeps trying.", theme.subtle)],
    ];
  }
  const way = (what: string, outcome: string): Line => [span(what.padEnd(19), theme.key), span(outcome)];
  return [
    [span("No agents yet.", theme.heading)],
    [],
    ...(state.popup ? [] : [way(`Press ${keyFor(state.keymap, "launch")}`, "to launch one from here")]),
    way("radar launch KIND", "to launch one from a shell"),
    way("radar demo", "to look around a scripted fleet"),
  ];
}

function drawCentred({ frame }: Scene, area: Rect, wanted: Line[]): void {
  const lines = wanted.slice(0, area.height);
  const width = Math.min(area.width, Math.max(0, ...lines.map(lineWidth)));
  const [x, y] = [area.x + ((area.width - width) >> 1), area.y + ((area.height - lines.length) >> 1)];
  frame.writeLines({ x, y, width, height: lines.length }, lines);
}
