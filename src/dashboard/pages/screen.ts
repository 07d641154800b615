import { descendants } from "../../client/tree/nodes.ts";
import type { Node } from "../../client/tree/types.ts";
import { joined } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import type { Rect } from "../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../terminal/spans.ts";
import { type Page, type Scene, targetOf } from "../state.ts";
import { summaryOf } from "../tree/summary.ts";
import { noteLine } from "../widgets/note.ts";
import { drawWrappedPeek, fitting, peekAt } from "../widgets/peek.ts";
import { agentLine, headLine } from "../widgets/row.ts";
import { below } from "../widgets/shapes.ts";
import { contentArea } from "./geometry.ts";

/** Writes a head line. At its right, as room allows: the pane's size if it is not the area's, and `facts`. */
function drawHead({ frame, theme }: Scene, area: Rect, head: Line, size: string | null, facts: string[]): void {
  if (area.height === 0) return;
  const parts = [...facts, ...(size ? [size] : [])];
  const right = (): Line => [span(`  ${joined(...parts)}`, theme.subtle)];
  while (parts.length > 0 && lineWidth(head) + lineWidth(right()) > area.width) parts.pop();
  frame.write(area.x, area.y, head, area.width);
  if (parts.length > 0) frame.write(area.x + area.width - lineWidth(right()), area.y, right());
}

function aboutAgent({ kind, model, git }: Agent): string[] {
  return [model ? `${kind} ${model}` : kind, ...(git?.branch ? [git.branch] : [])];
}

/** A heading has no screen of its own, so it shows what each agent beneath it is at. */
function drawAgentList(scene: Scene, node: Node, area: Rect): void {
  const lines: Line[] = [[span(node.label, scene.theme.heading)], []];
  for (const one of descendants(node.children)) {
    if (lines.length >= area.height) break;
    if (one.kind !== "agent") continue;
    lines.push(agentLine(scene, one.agent, area.width));
    for (const note of summaryOf(scene.state, one.agent).notes)
      lines.push([span("  "), ...noteLine(scene, note, area.width - 2)]);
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
    drawHead(
      scene,
      area,
      head,
      drawWrappedPeek(scene, target, below(area, 1)),
      "agent" in node ? aboutAgent(node.agent) : [],
    );
  },
};
