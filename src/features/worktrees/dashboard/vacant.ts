// A worktree with no agent has a row, as if of one that had ended. Only the keys of worktrees act on it.
import type { Fleet } from "../../../client/fleet.ts";
import { keyFor } from "../../../config/keys/keymap.ts";
import { act } from "../../../dashboard/act.ts";
import { showMessage } from "../../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, selectedAgent } from "../../../dashboard/state.ts";
import { rowOf } from "../vacant-row.ts";

const NEEDS_AN_AGENT =
  /^(open|attach|watch|focus|prompt|logs|start|stop|close_tab|restart|forget|dismiss|mute|mark|pin|enrol|conversation|request|interrupt|rename|fork|hand_off|send_conflicts)$/;

function withVacantRows(fleet: Fleet, before: Fleet): Fleet {
  const [old = [], now = []] = [before.sections.vacant_worktrees, fleet.sections.vacant_worktrees];
  if (old === now || old.length + now.length === 0) return fleet;
  const agents = new Map(fleet.agents);
  for (const { id } of old) agents.delete(id);
  for (const worktree of now) agents.set(worktree.id, rowOf(worktree));
  return { ...fleet, agents };
}

const withholds = (state: Dashboard, action: string): boolean =>
  !!selectedAgent(state)?.vacant && NEEDS_AN_AGENT.test(action);

export const VACANT: DashboardFeature = {
  addRows: withVacantRows,
  withholds,
  overrideAction(state, action) {
    if (!withholds(state, action)) return null;
    if (action === "open" && !state.options.popup) return act(state, "changes");
    if (action === "forget") return act(state, "remove_worktree");
    const [review, finish, remove] = (["changes", "finish", "remove_worktree"] as const).map((one) =>
      keyFor(state.keymap, one),
    );
    const name = selectedAgent(state)?.name;
    return showMessage(
      state,
      `${name} has no agent. ${review} reviews it, ${finish} finishes it and ${remove} removes it.`,
    );
  },
};
