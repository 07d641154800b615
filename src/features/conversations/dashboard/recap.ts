// The recap: the agents that did anything at the left, and what the chosen one did at the right.

import { act } from "../../../dashboard/act.ts";
import { layOut, split } from "../../../dashboard/layout.ts";
import { memoize } from "../../../dashboard/memoize.ts";
import { openHelp } from "../../../dashboard/overlays/help.ts";
import { type Handle, moved, overlay } from "../../../dashboard/overlays/kind.ts";
import { failureOf, showMessage, want } from "../../../dashboard/requests.ts";
import type { Dashboard, Scene, Step, Want } from "../../../dashboard/state.ts";
import type { Theme } from "../../../dashboard/style/theme.ts";
import { reveal } from "../../../dashboard/tree/selection.ts";
import {
  below,
  drawPanel,
  firstShown,
  gutter,
  highlight,
  paragraph,
  rowOf,
  WHEEL_ROWS,
} from "../../../dashboard/widgets/shapes.ts";
import { countWords } from "../../../model/diff.ts";
import { parseSince } from "../../../model/since.ts";
import { shownState } from "../../../model/state.ts";
import { after } from "../../../model/values.ts";
import { joined, plural, stateWords } from "../../../model/words.ts";
import { inset, type Rect } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { clip, pad, sanitise, textWidth } from "../../../terminal/text.ts";
import { type AgentRecap, DEFAULT_SINCE, type Recap } from "../model/recap.ts";
import { backlogSummary, itemWords } from "../model/recap-backlog.ts";
import { recapLines } from "../model/recap-lines.ts";
import { duration, recapSummary } from "../model/recap-words.ts";

interface Recapping {
  period: string;
  since: number;
  /** Null until it has arrived. */
  recap: Recap | null;
  chosen: string | null;
  scroll: number;
}

const PERIODS = ["1h", "4h", DEFAULT_SINCE, "7d"];
const NAME_COLUMNS = 20;
const LIST_COLUMNS = 60;
/** In a narrower terminal, what an agent did needs the whole width. */
const SIDE_BY_SIDE = 120;

const chosenOf = ({ recap, chosen }: Recapping): AgentRecap | undefined =>
  recap?.agents.find(({ id }) => id === chosen) ?? recap?.agents[0];

/** It is read once: each reading goes through transcripts and asks git. */
function recapWant({ since }: Recapping): Want {
  const keep = (state: Dashboard, { recap }: { recap: Recap }): Dashboard =>
    RECAP.change(state, { recap }, (data) => data.since === since);
  return want("radar.recap", { since }, { keep });
}

const sheetOf = memoize((agent: AgentRecap, theme: Theme, width: number): Line[] =>
  recapLines(agent, Infinity, width, theme).flatMap((lines, index) => (index > 0 ? [[], ...lines] : lines)),
);

function listLine({ theme }: Scene, agent: AgentRecap, nameColumns: number): Line {
  const { turn_count, checkout, file_count, failure_count, waited } = agent;
  const { mark, style } = theme.states[shownState(agent)];
  const changed =
    checkout?.own && checkout.files > 0 ? countWords(checkout) : file_count > 0 && plural(file_count, "file");
  return [
    span(`${mark} `, style),
    span(`${pad(clip(sanitise(agent.name), nameColumns), nameColumns)} `),
    span(pad(turn_count ? plural(turn_count, "turn") : "", 9), theme.subtle),
    span(pad(changed || "", 11), theme.muted),
    span(pad(failure_count > 0 ? `✖ ${failure_count}` : "", 5), theme.error),
    span(waited.total_ms > 0 ? `waited ${duration(waited.total_ms)}` : "", theme.subtle),
  ];
}

function areasOf(
  state: Dashboard,
  { recap }: Recapping,
  body = layOut(state).body,
): { head: Line[]; list: Rect; sheet: Rect | null } {
  const { theme } = state;
  const head = recap
    ? [
        ...paragraph(recapSummary(recap), body.width - 2, 2, theme.heading),
        ...backlogSummary(recap.backlog).flatMap((text) => paragraph(text, body.width - 2, 3, theme.accent)),
        ...recap.problems.slice(0, 3).flatMap((text) => paragraph(text, body.width - 2, 1, theme.warning)),
      ]
    : [];
  const rest = below(body, head.length);
  const rows = Math.min(recap?.agents.length ?? 0, Math.floor(rest.height / 3));
  const [list, sheet] = split(rest, LIST_COLUMNS, rows, SIDE_BY_SIDE);
  return { head, list, sheet };
}

function scrolled(state: Dashboard, data: Recapping, rows: (page: number) => number): Step {
  const [agent, { sheet }] = [chosenOf(data), areasOf(state, data)];
  if (!agent || !sheet) return [state];
  const { width, height } = inset(sheet, 2, 1);
  const last = sheetOf(agent, state.theme, width).length - height;
  return [RECAP.change(state, { scroll: Math.max(0, Math.min(last, data.scroll + rows(height))) })];
}

const over = (period: string, now: number) => ({ period, since: parseSince(period, now), recap: null, scroll: 0 });

const RECAP: Handle<Recapping> = overlay({
  keys: "recap",
  covers: "body",
  wants: (_state, data) => (data.recap ? [] : [recapWant(data)]),
  offers: (_state, data, action) => !!chosenOf(data) || !/^(conversation|select|page_down)$/.test(action),
  onAction(state, data, action) {
    const [agent, agents] = [chosenOf(data), data.recap?.agents ?? []];
    if (action === "close") return [RECAP.close(state)];
    if (action === "help") return [openHelp(state, ["recap"])];
    if (action === "refresh") return [RECAP.change(state, over(data.period, state.now))];
    if (action === "longer" || action === "shorter")
      return [RECAP.change(state, over(after(PERIODS, data.period, action === "longer" ? 1 : -1), state.now))];
    if (!agent) return [state];
    if (action === "page_down" || action === "page_up")
      return scrolled(state, data, (page) => (action === "page_up" ? -page : page));
    const to = moved(action, agents.indexOf(agent), 1, agents.length - 1);
    if (to !== null) return [RECAP.change(state, { chosen: agents[to]?.id ?? null, scroll: 0 })];
    const selected = reveal(state, agent.id);
    if (selected.selected !== agent.id) return showMessage(state, `${agent.name} is not in the tree.`);
    return action === "select" ? [RECAP.close(selected)] : act(selected, "conversation");
  },
  draw(scene, data, body) {
    const { frame, state, theme, mouseAreas } = scene;
    const { recap, period } = data;
    const agent = chosenOf(data);
    const { head, list, sheet } = areasOf(state, data, body);
    const title = `Recap · last ${period}`;
    frame.writeLines(inset(body, 1, 0), head);
    if (!recap || !agent) {
      const [failure, panel] = [failureOf(state, recapWant(data)), below(body, head.length)];
      const words = recap ? "Nothing happened in that time." : (failure ?? "Reading…");
      drawPanel(scene, panel, true, title);
      const items = recap?.backlog?.flatMap((item) => paragraph(itemWords(item), body.width - 4, 2));
      frame.writeLines(
        inset(panel, 2, 1),
        items ?? paragraph(words, body.width - 4, 4, failure ? theme.error : theme.subtle),
      );
      return;
    }
    const { agents } = recap;
    const rows = inset(list, 1, 1);
    drawPanel(
      scene,
      list,
      true,
      title,
      agents.length > rows.height ? `${agents.indexOf(agent) + 1} of ${agents.length}` : "",
    );
    const first = firstShown(agents.indexOf(agent), agents.length, rows.height);
    const shown = agents.slice(first, first + rows.height);
    const nameColumns = Math.min(NAME_COLUMNS, Math.max(...shown.map(({ name }) => textWidth(sanitise(name)))));
    for (const [index, one] of shown.entries()) {
      const area = rowOf(rows, index);
      frame.write(area.x, area.y, [gutter(scene, one === agent), ...listLine(scene, one, nameColumns)], area.width);
      if (one === agent) highlight(scene, area);
      mouseAreas.push({ area, click: (now) => [RECAP.change(now, { chosen: one.id, scroll: 0 })] });
    }
    if (!sheet) return;
    const area = inset(sheet, 2, 1);
    const lines = sheetOf(agent, theme, area.width).slice(data.scroll);
    const heading = joined(agent.name, agent.kind, stateWords(agent), agent.title);
    drawPanel(
      scene,
      sheet,
      false,
      clip(sanitise(heading), sheet.width - 6),
      lines.length > area.height ? "more ↓" : "",
    );
    frame.writeLines(area, lines);
    mouseAreas.push({ area, wheel: (now, direction) => scrolled(now, data, () => direction * WHEEL_ROWS) });
  },
});

export const openRecap = (state: Dashboard): Dashboard =>
  RECAP.open(state, { ...over(DEFAULT_SINCE, state.now), chosen: null });
