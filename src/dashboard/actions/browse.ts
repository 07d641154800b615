// Actions that change only what the dashboard shows.

import { ORDERS, PANE_VIEWS } from "../../client/tree/types.ts";
import { attentionOrder } from "../../model/state.ts";
import { after } from "../../model/values.ts";
import { changing } from "../act.ts";
import { currentPage, pagesOf } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { problemsOf } from "../notices.ts";
import {
  type Action,
  type Dashboard,
  type DashboardFeature,
  selectedAgent,
  type TreeOptions,
  toggled,
  withDetails,
} from "../state.ts";
import { withoutFilter, withTree } from "../tree/rows.ts";
import {
  indexOf,
  isWorking,
  moveSelection,
  select,
  selectUrgent,
  selectWorking,
  setFolded,
  urgentInTree,
} from "../tree/selection.ts";
import { quit } from "./quit.ts";

const viewing = (change: (tree: TreeOptions) => Partial<TreeOptions>): Action =>
  changing((state) => withTree(state, change(state.tree)));

export function turnPage(state: Dashboard, step: 1 | -1): Dashboard {
  const page = after<ReturnType<typeof currentPage>>(pagesOf(state), currentPage(state), step);
  return page ? withDetails(state, { page: page.title, block: null, shown: true }) : state;
}

const urgent = (direction: 1 | -1): Action => ({
  whyNot(state) {
    if (urgentInTree(state).length > 0) return null;
    return attentionOrder(state.agents.values()).length > 0 ? "What needs you is filtered out." : "Nothing needs you.";
  },
  run: (state) => [selectUrgent(state, direction)],
});

const working = (direction: 1 | -1): Action => ({
  whyNot: ({ rows }) => (rows.some(isWorking) ? null : "No visible agent is working."),
  run: (state) => [selectWorking(state, direction)],
});

function folding(folded?: boolean): Action {
  return changing((state) => {
    const row = state.rows[indexOf(state.rows, state.selected)];
    if (row && folded && row.folded !== false) return select(state, row.ancestors.at(-1));
    return row && row.folded !== null ? setFolded(state, row.node.id, folded) : state;
  });
}

export const BROWSING: DashboardFeature["actions"] = {
  down: changing((state) => moveSelection(state, 1)),
  up: changing((state) => moveSelection(state, -1)),
  page_down: changing((state) => moveSelection(state, layOut(state).tree.height)),
  page_up: changing((state) => moveSelection(state, -layOut(state).tree.height)),
  first: changing((state) => moveSelection(state, -state.rows.length)),
  last: changing((state) => moveSelection(state, state.rows.length)),
  next_urgent: urgent(1),
  previous_urgent: urgent(-1),
  next_working: working(1),
  previous_working: working(-1),
  toggle_fold: folding(),
  fold: folding(true),
  unfold: folding(false),
  filter: changing((state) => ({ ...state, focus: "filter" })),
  pane_view: viewing(({ paneView }) => ({ paneView: after(PANE_VIEWS, paneView) })),
  order: viewing(({ order }) => ({ order: after(ORDERS, order) })),
  finished: viewing(({ finished }) => ({ finished: !finished })),
  tasks: viewing(({ tasksIn, paneView }) => ({ tasksIn: { ...tasksIn, [paneView]: !tasksIn[paneView] } })),
  details: changing((state) => withDetails({ ...state, focus: "tree" }, { shown: !state.details.shown })),
  other_panel: changing((state) => withDetails({ ...state, focus: "details" }, { shown: true })),
  next_page: changing((state) => turnPage(state, 1)),
  previous_page: changing((state) => turnPage(state, -1)),
  mark: {
    whyNot: (state) => (selectedAgent(state) ? null : "Only agents can be marked."),
    run: (state) => [moveSelection({ ...state, marked: toggled(state.marked, state.selected ?? "") }, 1)],
  },
  clear_outcomes: changing((state) => ({ ...state, outcomes: state.outcomes.filter(({ pending }) => pending) })),
  clear: changing((state) => {
    if (state.tree.filter.text !== "") return withoutFilter(state);
    return state.marked.size > 0 ? { ...state, marked: new Set() } : { ...state, cleared: problemsOf(state) };
  }),
  reconnect: {
    whyNot: ({ source }) => (source.status === "current" ? "The daemon is running." : null),
    run: (state) => [
      state.source.status === "unavailable" ? { ...state, source: { status: "connecting" } } : state,
      { type: "reconnect" },
    ],
  },
  quit: { run: quit },
};
