// What the dashboard asks of the daemon beyond its subscription: only what is on show.

import { currentPage } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { want } from "../requests.ts";
import { type Dashboard, selectedNode, type Want } from "../state.ts";
import { PANE_SURVEY, TASK_SURVEY } from "../tree/rows.ts";

const BINARIES = { afterMs: 1000, everyMs: 30_000 };

function binariesOnShow({ rows, scroll }: Dashboard, height: number): Want[] {
  const shown = rows
    .slice(scroll, scroll + height)
    .flatMap(({ node, note }) => (node.kind === "agent" && !note && node.agent.pid ? node.agent : []));
  const keep = (state: Dashboard, { stale }: { stale: string[] }): Dashboard => {
    const others = [...state.stale].filter(([id]) => state.agents.has(id) && !shown.some((agent) => agent.id === id));
    const found = shown.filter(({ id }) => stale.includes(id)).map(({ id, pid }) => [id, pid] as const);
    return { ...state, stale: new Map([...others, ...found]) };
  };
  return shown.length > 0
    ? [want("radar.survey.binaries", { agents: shown.map(({ id }) => id).sort() }, { ...BINARIES, keep })]
    : [];
}

export function wantsOf(state: Dashboard): Want[] {
  const { overlays, tree, agents } = state;
  const surveys: Want[] = [];
  if (tree.paneView !== "agents" || tree.finished) surveys.push(PANE_SURVEY);
  if (
    tree.tasksIn[tree.paneView] &&
    [...agents.values()].some(({ background, retained }) => background > 0 || retained)
  )
    surveys.push(TASK_SURVEY);
  // Their rows must still be there on the way back.
  if (state.viewing) return surveys;
  const base = overlays.findLastIndex(({ kind }) => kind.covers);
  const own = overlays.slice(Math.max(0, base)).flatMap(({ kind, data }) => kind.wants?.(state, data) ?? []);
  if (base >= 0) return [...surveys, ...own];
  const layout = layOut(state);
  const node = layout.detailsPanel && selectedNode(state);
  const page = (node && currentPage(state)?.wants?.(state, node)) ?? [];
  return [...surveys, ...own, ...page, ...binariesOnShow(state, layout.tree.height)];
}
