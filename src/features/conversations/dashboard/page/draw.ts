// Draws a conversation: its head, its rows, and the line of a search.
import { keysOf } from "../../../../config/keys/keymap.ts";
import { keyLabel } from "../../../../config/keys/names.ts";
import { failureOf } from "../../../../dashboard/requests.ts";
import type { Dashboard, Scene, Step } from "../../../../dashboard/state.ts";
import { drawField, highlight, paragraph, rightOf, rowOf, WHEEL_ROWS } from "../../../../dashboard/widgets/shapes.ts";
import { hasEnded } from "../../../../model/state.ts";
import { folded } from "../../../../model/term.ts";
import { joined } from "../../../../model/words.ts";
import type { Agent } from "../../../../protocol/views.ts";
import type { Rect } from "../../../../terminal/frame.ts";
import { type Line, lineWidth, span } from "../../../../terminal/spans.ts";
import type { Style } from "../../../../terminal/style.ts";
import { textWidth } from "../../../../terminal/text.ts";
import { unreadIn } from "../../model/pages.ts";
import { toggleAt } from "./actions.ts";
import { pin, scroll, wantsOf } from "./move.ts";
import { textOf } from "./search.ts";
import { type At, compareAts, Sheet } from "./sheet.ts";
import type { Search, View } from "./view.ts";

function drawSides({ frame }: Scene, area: Rect, left: Line, right: Line): void {
  const width = Math.min(area.width, lineWidth(right));
  frame.write(area.x, area.y, left, area.width - width);
  frame.write(area.x + area.width - width, area.y, right, width);
}

function drawHead(scene: Scene, area: Rect, agent: Agent, view: View, failure: string | undefined): void {
  const { theme, state } = scene;
  const unread = Object.values(unreadIn(view.entries)).reduce((sum, count) => sum + count);
  const toEnd = keyLabel(keysOf(state.keymap, "details", "last")[0] ?? "");
  const place = view.jump !== null ? "reading…" : view.pinned ? `${toEnd} ↓` : hasEnded(agent.state) ? "ended" : "live";
  const title = view.parent ? view.head?.title?.text : (agent.title ?? view.head?.title?.text);
  const left = [
    span(agent.name, theme.heading),
    span(view.parent ? " ↳ subagent" : "", theme.accent),
    failure && view.head ? span(` · ${failure}`, theme.error) : span(title ? ` · ${title}` : "", theme.subtle),
  ];
  const right = [
    span(unread > 0 ? ` ⚠ ${unread} unreadable` : "", theme.warning),
    span(view.head && !failure ? ` ${place}` : "", place === "live" ? theme.done : theme.subtle),
  ];
  const rule = "─".repeat(Math.max(0, area.width - lineWidth(left) - lineWidth(right) - 1));
  drawSides(scene, area, [...left, span(rule && ` ${rule}`, theme.subtle)], right);
}

function searchWords({ matches, total, at }: Search): string {
  if (!matches) return "searching…";
  if (matches.length === 0) return "no match";
  return joined(
    `${total - matches.length + at + 1} of ${total}`,
    total > matches.length && `last ${matches.length} only`,
  );
}

function drawSearch(scene: Scene, area: Rect, { typing, search }: View, active: boolean): void {
  const { frame, theme } = scene;
  if (typing) {
    frame.write(area.x, area.y, [span("/", theme.key)]);
    drawField(scene, rightOf(area, 1), typing, "Search the whole conversation", active);
  } else if (search) {
    const style = search.matches?.length === 0 ? theme.warning : theme.subtle;
    drawSides(scene, area, [span("/", theme.key), span(search.term)], [span(` ${searchWords(search)}`, style)]);
  }
}

function markTerm({ frame }: Scene, area: Rect, row: string, term: string, style: Style): void {
  const text = folded(row, term);
  for (let at = text.indexOf(term); at >= 0; at = text.indexOf(term, at + term.length)) {
    const x = textWidth(text.slice(0, at));
    frame.restyle({ ...area, x: area.x + x, width: Math.min(textWidth(term), area.width - x) }, () => style);
  }
}

function onClick(state: Dashboard, at: At): Step {
  const focused: Dashboard = new Sheet(state).view.zoomed ? state : { ...state, focus: "details" };
  const sheet = new Sheet(focused);
  const pinned = pin(focused, sheet, sheet.top, at);
  return [compareAts(at, sheet.startOf(at[0])) === 0 ? toggleAt(pinned, at) : pinned];
}

export function drawConversation(scene: Scene, agent: Agent, active: boolean): void {
  const { frame, state, theme, mouseAreas } = scene;
  const sheet = new Sheet(state);
  const { view, whole, area, items, cursor } = sheet;
  if (whole.height < 2 || whole.width < 4) return;
  const failure = wantsOf(state, agent, 0)
    .map((want) => failureOf(state, want))
    .find(Boolean);
  drawHead(scene, rowOf(whole, 0), agent, view, failure);
  if (whole.height > 2) drawSearch(scene, rowOf(whole, whole.height - 1), view, active);
  mouseAreas.push({ area: whole, wheel: (now, direction) => [scroll(now, direction * WHEEL_ROWS, false)] });
  if (items.length === 0) {
    const words = failure ?? (view.head && !view.older ? "Nothing has been said yet." : "Reading…");
    frame.writeLines(area, [[], ...paragraph(words, area.width, area.height - 1, theme.subtle)]);
    return;
  }
  for (let [y, at] = [0, sheet.top]; y < area.height; y++) {
    const [here, row, line] = [at, rowOf(area, y), sheet.rows(at[0])[at[1]]?.line ?? []];
    const isCursor = compareAts(here, cursor) === 0;
    frame.write(row.x, row.y, line, row.width);
    if (active && isCursor) {
      frame.write(row.x - 1, row.y, [span("▌", theme.key)]);
      highlight(scene, row);
    }
    if (view.search) {
      const style = isCursor ? { ...theme.warning, inverse: true, bold: true, underline: true } : { inverse: true };
      markTerm(scene, row, textOf(line), view.search.term, style);
    }
    mouseAreas.push({ area: row, click: (now) => onClick(now, here) });
    at = sheet.step(here, 1);
    if (compareAts(at, here) === 0) break;
  }
}
