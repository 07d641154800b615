// The details panel: its headings, and the page on show.

import type { Rect } from "../../terminal/frame.ts";
import { span } from "../../terminal/spans.ts";
import { currentPage } from "../current-page.ts";
import { contentOf, headingsOf, pageLines, scrollOf, scrollPage, toggleBlock } from "../pages/geometry.ts";
import { type Dashboard, type Scene, selectedNode, withDetails } from "../state.ts";
import { drawPanel, highlight, rowOf, WHEEL_ROWS } from "../widgets/shapes.ts";

const focused = (state: Dashboard, page = state.details.page): Dashboard =>
  withDetails({ ...state, focus: "details" }, { page });

export function drawDetails(scene: Scene, panel: Rect): void {
  const { frame, state, theme, clock, mouseAreas } = scene;
  const [node, page] = [selectedNode(state), currentPage(state)];
  if (!node || !page) return;
  const [headings, content] = [headingsOf(state, panel), contentOf(panel)];
  const active = state.focus === "details";
  const lines = pageLines(state, content.width, clock);
  const offset = scrollOf(state, lines.length, content.height);
  const last = Math.min(lines.length, offset + content.height);
  drawPanel(scene, panel, active, "", lines.length > content.height ? `${offset + 1}–${last} of ${lines.length}` : "");
  mouseAreas.push({
    area: panel,
    click: (current) => [focused(current)],
    wheel: (current, direction) => [scrollPage(current, (at) => at + direction * WHEEL_ROWS)],
  });

  for (const { area } of headings) frame.fill({ ...area, x: area.x - 1, width: area.width + 2 });
  for (const { text, page: one, area } of headings) {
    const chosen = active ? { ...theme.key, inverse: true } : { ...theme.key, underline: true };
    frame.write(area.x, area.y, [span(text, one === page ? chosen : theme.subtle)]);
    mouseAreas.push({ area, click: (current) => [focused(current, one.title)] });
  }

  page.draw?.(scene, node, content);
  for (const [index, { line, block, cursor, clicks = [] }] of lines.slice(offset, last).entries()) {
    const area = rowOf(content, index);
    frame.write(area.x, area.y, line, area.width);
    if (active && (cursor || (block !== undefined && block === state.details.block))) {
      frame.write(area.x - 1, area.y, [span("▌", theme.key)]);
      highlight(scene, area);
    }
    if (block !== undefined) mouseAreas.push({ area, click: (current) => [toggleBlock(focused(current), block)] });
    for (const { from, to, act } of clicks)
      mouseAreas.push({ area: { ...area, x: area.x + from, width: to - from }, click: (now) => act(focused(now)) });
  }
}
