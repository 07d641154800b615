// What the backlog adds to the dashboard. The board itself is loaded when it is first opened.
import { keyFor } from "../../../config/keys/keymap.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import { type DashboardFeature, selectedAgent } from "../../../dashboard/state.ts";
import { span } from "../../../terminal/spans.ts";
import { backlogsIn } from "../backlogs.ts";

const BOARD = onDemand("backlog", () => import("./board.ts"));

export const BACKLOG: DashboardFeature = {
  actions: {
    backlog: {
      anywhere: true,
      rank: 41,
      run: (state) => BOARD.use(state, (later, { openBoard }) => openBoard(later)),
      hint({ sections }) {
        const backlogs = backlogsIn(sections);
        const waiting = backlogs.reduce((sum, { counts }) => sum + counts.review, 0);
        return backlogs.length > 0 && (waiting > 0 ? `backlog: ${waiting} to review` : "backlog");
      },
    },
  },
  // An item's work goes through the landing queue.
  withholds: (state, action) => action === "finish" && !!selectedAgent(state)?.item,
  stateLabel: (_state, { item, state }) =>
    item?.state === "review" && (state === "done" || state === "idle")
      ? { mark: "◆", text: "review", ink: "done", replacesState: true }
      : null,
  inboxLines({ theme, state }, { item }) {
    if (!item) return [];
    const offered = item.state === "review" ? (["changes", "land", "backlog"] as const) : (["backlog"] as const);
    const keys = offered.flatMap((action) => [
      span(`   ${keyFor(state.keymap, action)}`, theme.key),
      span(` ${action === "changes" ? "review" : action}`),
    ]);
    return [[span(`Backlog item ${item.name}`, theme.heading), ...keys]];
  },
  overview: (_scene, { item }) => [["backlog", item && `${item.name} · ${item.state}`]],
};
