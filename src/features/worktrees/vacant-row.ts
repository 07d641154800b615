// A worktree with no agent, as the row of one that had ended.
import type { Agent } from "../../protocol/views.ts";
import type { VacantWorktree } from "./protocol.ts";

const rows = new WeakMap<VacantWorktree, Agent>();

export function rowOf(worktree: VacantWorktree): Agent {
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
