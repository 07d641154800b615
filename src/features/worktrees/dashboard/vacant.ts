// A worktree with no agent has a row, as if of one that had ended. Only the keys of worktrees act on it.
import type { Fleet } from "../../../client/fleet.ts";
import { keyFor } from "../../../config/keys/keymap.ts";
import { act } from "../../../dashboard/act.ts";
import { showMessage } from "../../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, selectedAgent } from "../../../dashboard/state.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { VacantWorktree } from "../protocol.ts";

const NEEDS_AN_AGENT =
  /^(open|attach|watch|focus|prompt|logs|start|stop|close_tab|restart|forget|dismiss|mute|mark|pin|enrol|conversation|request|interrupt|rename|fork|hand_off|send_conflicts)$/;

const rows = new WeakMap<VacantWorktree, Agent>();

function rowOf(worktree: VacantWorktree): Agent {
  const { git, name, created_at } = worktree;
  const row = rows.get(worktree) ?? {
    ...worktree,
    ...{ vacant: true, kind: "worktree", state: "exited", since: created_at, cwd: git.root, tab: name },
    ...{ reason: null, detail: null, pid: null, session_id: null, exit: null, supervision: null, dialog: null },
    ...{ location: null, model: null, thinking: null, registration: null, failure: null },
    ...{ turn: 0, subagents: 0, subagent_ids: [], background: 0, queued: 0 },
    ...{ adopted: false, recoverable: false, retained: false, muted: false, snoozed: false },
    git: { ...git, shared_with: [] },
  };
  rows.set(worktree, row);
  return row;
}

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
