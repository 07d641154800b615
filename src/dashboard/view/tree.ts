// The tree's panel, or what stands in for the tree while it is empty.

import { keyFor } from "../../config/keys/keymap.ts";
import type { Rect } from "../../terminal/frame.ts";
import { inset } from "../../terminal/frame.ts";
import { joinLines, type Line, lineWidth, span } from "../../terminal/spans.ts";
import { act } from "../act.ts";
import { inKeys } from "../advice.ts";
import type { Layout } from "../layout.ts";
import { healthOf } from "../notices.ts";
import type { Dashboard, Row, Scene, Step } from "../state.ts";
import { select, setFolded } from "../tree/selection.ts";
import { type Moving, rowLine } from "../widgets/row.ts";
import {
  drawCentred,
  drawField,
  drawPanel,
  gutter,
  highlight,
  paragraph,
  rowOf,
  SEPARATOR,
  WHEEL_ROWS,
} from "../widgets/shapes.ts";

// Any narrower, and the connectors would crowd out the names.
const MIN_WIDTH_FOR_CONNECTORS = 24;

export function fleetTitle({ state, theme }: Scene): Line {
  const { word, good } = healthOf(state);
  const { order, finished } = state.tree;
  const parts = [
    span("Fleet", { ...theme.border, bold: true }),
    span(word, good ? theme.subtle : { ...theme.error, bold: true }),
    span(order === "source" ? "" : `by ${order}`, theme.subtle),
    span(finished ? "finished" : "", theme.subtle),
    span(state.marked.size > 0 ? `${state.marked.size} marked` : "", theme.accent),
  ];
  const shown = parts.flatMap((part) => (part.text ? [[part]] : []));
  return joinLines(shown, span(SEPARATOR, theme.subtle));
}

export function drawTree(scene: Scene, { tree, treePanel, header }: Layout): void {
  const { state, mouseAreas } = scene;
  if (treePanel) drawPanel(scene, treePanel, state.focus !== "details", fleetTitle(scene), position(state, tree));
  mouseAreas.push({
    area: tree,
    wheel: (current, direction) => [
      { ...current, scroll: current.scroll + direction * WHEEL_ROWS, scrolledAway: true },
    ],
  });
  if (state.rows.length === 0) drawCentred(scene, tree, placeholder(scene, tree.width));
  for (const [index, row] of state.rows.slice(state.scroll, state.scroll + tree.height).entries())
    drawRow(scene, row, rowOf(tree, index));
  const border = treePanel && inset(rowOf(treePanel, treePanel.height - 1), 1, 0);
  drawFilter(scene, border ?? header);
}

function drawFilter(scene: Scene, area: Rect): void {
  const { frame, state, theme } = scene;
  const { filter } = state.tree;
  if ((state.focus !== "filter" && filter.text === "") || area.height === 0) return;
  const width = Math.min(area.width, lineWidth([span(filter.text)]) + 4);
  frame.fill({ ...area, width });
  frame.write(area.x + 1, area.y, [span("/", theme.key)], width - 1);
  drawField(scene, { ...area, x: area.x + 2, width: width - 3 }, filter, "", state.focus === "filter");
}

/** Where the selection is, once the tree is too long to show whole. */
function position({ rows, selected }: Dashboard, tree: Rect): string {
  if (rows.length <= tree.height) return "";
  let [place, count] = [0, 0];
  for (const { node, note } of rows) {
    if (!note && node.kind !== "workspace" && node.kind !== "tab") count++;
    if (node.id === selected) place = count;
  }
  return `${Math.max(1, place)} of ${count}`;
}

function onClick(current: Dashboard, { node, folded }: Row): Step {
  const state: Dashboard = { ...select(current, node.id), focus: "tree" };
  if (node.kind === "workspace" && folded !== null) return [setFolded(state, node.id)];
  return node.id === current.selected ? act(state, "open") : [state];
}

/** Draws a line, and sets its moving marks going. */
function drawMoving({ frame, motions, state }: Scene, { x, y, width }: Rect, line: readonly Moving[]): void {
  frame.write(x, y, line, width);
  if (state.source.status !== "current") return;
  for (const [index, { frames, text }] of line.entries()) {
    if (!frames) continue;
    const at = { x: x + lineWidth(line.slice(0, index)), y };
    if (at.x < x + width && frame.glyphAt(at) === text) motions.push({ ...at, frames });
  }
}

function drawRow(scene: Scene, row: Row, area: Rect): void {
  const { frame, state, theme, mouseAreas } = scene;
  const { node, note, folded } = row;
  const roomy = area.width >= MIN_WIDTH_FOR_CONNECTORS;
  const selected = node.id === state.selected;
  const prefix = roomy ? row.prefix.slice(-(area.width >> 1)) : "";
  const isMarked = !note && state.marked.has(node.id);
  const mark = isMarked ? "*" : "";
  const lead = [gutter(scene, selected), span(mark, theme.key), span(prefix.slice(mark.length), theme.subtle)];
  // A margin at the right, as the gutter makes at the left.
  const room = area.width - lineWidth(lead) - (roomy ? 1 : 0);
  drawMoving(scene, area, [...lead, ...rowLine(scene, row, room, prefix.length)]);

  if (state.source.status !== "current") frame.restyle(area, () => theme.subtle);
  if (selected) highlight(scene, area);
  mouseAreas.push({ area, click: (current) => onClick(current, row) });
  if (!note && folded !== null && node.kind !== "workspace")
    mouseAreas.push({
      area: { ...area, x: area.x + lineWidth(lead) - 2, width: 2 },
      click: (current) => [setFolded(current, node.id)],
    });
}

function placeholder({ state, theme }: Scene, width: number): Line[] {
  const { source, keymap, tree } = state;
  const key = (action: Parameters<typeof keyFor>[1]): string => keyFor(keymap, action);
  const columns = Math.min(70, width - 2);
  if (source.status === "connecting") return [[span("Starting the daemon…", theme.subtle)]];
  if (source.status === "unavailable") {
    return [
      [span("The daemon cannot be reached.", { ...theme.error, bold: true })],
      [],
      ...paragraph(inKeys(state.keymap, source.cause), columns, 8),
      [],
      [span(`Press ${key("reconnect")} or ${key("open")} to try starting it again.`, theme.subtle)],
    ];
  }
  if (tree.filter.text !== "")
    return [
      ...paragraph(`Nothing matches "${tree.filter.text}".`, columns, 3),
      [],
      [span(`${key("clear")} clears the filter.`, theme.subtle)],
    ];
  const ways: [key: string, outcome: string][] = state.options.popup
    ? [["radar launch KIND", "starts one from a shell"]]
    : [
        [key("launch"), "Give an agent a task"],
        ...state.features.toReversed().flatMap((feature) => feature.suggestions?.(state) ?? []),
        [key("help"), "See every key"],
      ];
  const keyColumns = Math.max(...ways.map(([what]) => what.length)) + 3;
  const more = 'Agents that you start in tmux show up here too. To look around first, quit and run "radar demo".';
  return [
    [span(state.agents.size === 0 ? "No agents yet." : "No agents here.", theme.heading)],
    [],
    ...ways.map(([what, outcome]) => [span(what.padEnd(keyColumns), theme.key), span(outcome)]),
    [],
    ...paragraph(more, Math.min(columns, 48), 4, theme.subtle),
  ];
}
