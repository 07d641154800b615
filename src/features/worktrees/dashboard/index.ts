// What worktrees and Runs add to the dashboard.

import { onAgent } from "../../../dashboard/actions/act.ts";
import { placeOf } from "../../../dashboard/actions/places.ts";
import { whyOffline } from "../../../dashboard/asking.ts";
import { openLaunchForm } from "../../../dashboard/overlays/launch.ts";
import { type Dashboard, type Part, selectedAgent } from "../../../dashboard/state.ts";
import type { Note } from "../../../dashboard/tree/types.ts";
import { joined, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { RUN_LOOKS } from "../../runs/dashboard/run-sheet.ts";
import { openRuns, runsOf } from "../../runs/dashboard/runs.ts";
import type { AttemptView } from "../../runs/protocol.ts";
import { countWords, gitWarnings } from "../model/words.ts";
import { merge, onWorktree, pullRequest, remove, sendConflicts } from "./actions.ts";
import { CHANGES } from "./changes.ts";
import { commentsOn, unsentComments } from "./comments.ts";

const MAX_NOTES = 2;

const attemptOf = (state: Dashboard, { run }: Agent): AttemptView | null | undefined =>
  run && runsOf(state).find(({ id }) => id === run.id)?.attempts[run.attempt - 1];

function facts(state: Dashboard, agent: Agent): Note[] {
  const { git } = agent;
  const unsent = commentsOn(state, agent).length;
  const shown: [string | null | undefined | false, Note["ink"]][] = [
    [unsent > 0 && `${unsent} unsent`, "warning"],
    [!!git?.files && countWords(git), "muted"],
    [git && !git.problem && (git.branch ?? "detached"), "subtle"],
  ];
  return shown.flatMap(([text, ink]) => (text ? { text, ink } : []));
}

/** A turn that is `done` says nothing of the work, so the Run's own word stands beneath it at any width. */
function notes(state: Dashboard, agent: Agent): Note[] {
  const attempt = attemptOf(state, agent);
  const warnings = agent.git ? gitWarnings(agent.git).slice(0, MAX_NOTES) : [];
  return [
    ...(attempt ? [{ text: `Run ${attempt.state}`, ink: RUN_LOOKS[attempt.state]?.[1] ?? "subtle" }] : []),
    ...warnings.map(({ text, severe }): Note => ({ text, ink: severe ? "error" : "warning" })),
  ];
}

export const WORKTREES: Part = {
  unsent: unsentComments,
  actions: {
    launch_worktree: {
      whyNot: whyOffline,
      // Beside an agent that has a worktree, the new one starts from the same checkout, not from that agent's branch.
      run: (state) =>
        openLaunchForm(
          state,
          { cwd: selectedAgent(state)?.git?.source ?? placeOf(state).cwd, worktree: {} },
          "Launch in a new worktree",
        ),
    },
    changes: onAgent((state, { name, git }) =>
      git
        ? [{ ...state, focus: "details", details: { ...state.details, shown: true, page: CHANGES.title } }]
        : `${name} is not in a git checkout.`,
    ),
    merge: onWorktree(merge),
    send_conflicts: onWorktree(sendConflicts),
    pull_request: onWorktree(pullRequest),
    remove_worktree: onWorktree(remove),
    runs: { run: openRuns },
  },
  pages: [CHANGES],
  facts,
  notes,
  overview({ state }, agent) {
    const { git, run } = agent;
    return [
      ["branch", git && (git.problem ?? joined(git.branch ?? "detached", git.base && `from ${git.base}`))],
      [
        "changes",
        !!git?.files &&
          joined(plural(git.files, "file"), countWords(git), git.uncommitted ? `${git.uncommitted} uncommitted` : ""),
      ],
      [
        "collisions",
        git &&
          gitWarnings(git, 20)
            .map(({ text }) => text)
            .join("; "),
      ],
      ["run", run && joined(`${run.name} (${run.id})`, run.role, attemptOf(state, agent)?.state)],
    ];
  },
  candidates(state, input) {
    if (input === "run") return runsOf(state).map(({ id }) => id);
    return input === "worktree"
      ? [...state.agents.values()].flatMap(({ name, git }) => (git?.worktree ? name : []))
      : [];
  },
};
