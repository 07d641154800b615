import { descendants } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import type { Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import { type Page, type Scene, targetOf } from "../state.ts";
import { drawPeek, fitting, peekAt } from "../widgets/peek.ts";
import { agentLine, headLine } from "../widgets/row.ts";
import { below } from "../widgets/shapes.ts";
import { contentArea } from "./geometry.ts";

/** Writes a head line, with the pane's real size at its right if the pane is cropped. */
function drawHead({ frame, theme }: Scene, area: Rect, head: Line, cropped: string | null): void {
  if (area.height === 0) return;
  const size = cropped ? [span(` ${cropped} cropped`, theme.subtle)] : [];
  const short = lineWidth(head) + lineWidth(size) > area.width && cropped ? [span(` ${cropped}`, theme.subtle)] : size;
  frame.write(area.x, area.y, head, area.width - lineWidth(short));
  if (lineWidth(short) < area.width) frame.write(area.x + area.width - lineWidth(short), area.y, short);
}

/** A heading has no screen of its own, so it shows what each agent beneath it is at. */
function drawAgentList(scene: Scene, node: Node, area: Rect): void {
  const lines: Line[] = [[span(node.label, scene.theme.heading)], []];
  for (const one of descendants(node.children)) {
    if (lines.length >= area.height) break;
    if (one.kind !== "agent") continue;
    lines.push(agentLine(scene, one.agent, area.width));
    if (one.agent.detail) lines.push([span(`    ${one.agent.detail}`, scene.theme.subtle)]);
  }
  if (lines.length === 2) lines.push([span("No agent is here yet.", scene.theme.subtle)]);
  scene.frame.writeLines(area, lines);
}

export const SCREEN: Page = {
  title: "Screen",
  wants(state, node) {
    const [target, area] = [targetOf(node), contentArea(state, true)];
    return target && area ? [peekAt(state, target), ...fitting(state, target, below(area, 1))] : [];
  },
  draw(scene, node, area) {
    const target = targetOf(node);
    if (!target) return drawAgentList(scene, node, area);
    const head = "agent" in node ? headLine(scene, node.agent) : [span(node.label, scene.theme.heading)];
    drawHead(scene, area, head, drawPeek(scene, target, below(area, 1)));
  },
};
