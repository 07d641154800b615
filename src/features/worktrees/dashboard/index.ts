// What worktrees add to the dashboard.

import { keyFor } from "../../../config/keys/keymap.ts";
import { onAgent } from "../../../dashboard/act.ts";
import { placeOf } from "../../../dashboard/actions/places.ts";
import { currentPage } from "../../../dashboard/current-page.ts";
import { launchAt } from "../../../dashboard/launch/index.ts";
import { onDemand } from "../../../dashboard/on-demand.ts";
import { whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, type Note, selectedAgent } from "../../../dashboard/state.ts";
import { countWords } from "../../../model/diff.ts";
import { hasEnded, type State } from "../../../model/state.ts";
import { joined, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { gitWarnings, warningTexts } from "../model/words.ts";
import { merge, onWorktree, pullRequest, remove, sendConflicts } from "./actions.ts";
import { CHANGES, revisionOnShow } from "./changes.ts";
import { VACANT } from "./vacant.ts";

const FINISHING = onDemand("finish", () => import("./finish.ts"));
const AT_REST: readonly State[] = ["done", "idle", "exited", "lost", "unknown"];

function facts(_state: Dashboard, agent: Agent): Note[] {
  const { git } = agent;
  if (!git) return [];
  const unsent = agent.review?.unsent ?? 0;
  const shown: [string | null | undefined | false, Note["ink"], Note["column"]?][] = [
    [unsent > 0 && `${unsent} unsent`, "warning"],
    [!!git.files && countWords(git), "muted", "changes"],
    [!git.problem && (git.branch ?? "detached"), "subtle", "branch"],
  ];
  return shown.filter(([text]) => text).map(([text, ink, column]) => ({ text: String(text), ink, column }));
}

export const WORKTREES: DashboardFeature = {
  ...VACANT,
  actions: {
    launch_worktree: {
      whyNot: whyOffline,
      // Beside an agent that has a worktree, the new one starts from the same checkout, not from that agent's branch.
      run: (state) => launchAt(state, { cwd: selectedAgent(state)?.git?.source ?? placeOf(state).cwd, worktree: true }),
    },
    changes: {
      anywhere: true,
      ...onAgent((state, { name, git }) =>
        git
          ? [{ ...state, focus: "details", details: { ...state.details, shown: true, page: CHANGES.title } }]
          : `${name} is not in a git checkout.`,
      ),
    },
    finish: {
      ...onWorktree((state, agent) =>
        FINISHING.use(state, (later, { openFinish }) =>
          openFinish(later, agent, later.details.shown && currentPage(later) === CHANGES),
        ),
      ),
      anywhere: true,
      rank: 35,
      hint(state) {
        const { git, state: now = "unknown" } = selectedAgent(state) ?? {};
        return !!git?.worktree && (!!git.files || !!git.merged || hasEnded(now)) && AT_REST.includes(now) && "finish";
      },
    },
    merge: onWorktree(merge),
    send_conflicts: onWorktree(sendConflicts),
    pull_request: onWorktree(pullRequest),
    remove_worktree: onWorktree(remove),
  },
  mergeWorktree: merge,
  revisionOnShow,
  suggestions: ({ keymap }) => [[keyFor(keymap, "launch_worktree"), "The same, on a branch of its own"]],
  pages: [CHANGES],
  facts,
  // An answer that came after the merge is news, and shows as done.
  stateLabel: (_state, { git, state, vacant }) => {
    const isMerged = git?.merged && state !== "done" && AT_REST.includes(state);
    if (isMerged) return { mark: "✓", text: "merged", ink: "accent", replacesState: true };
    return vacant ? { mark: "◇", text: "no agent", ink: "subtle", replacesState: true } : null;
  },
  notes(_state, { git }) {
    // Overlaps that merge cleanly are for the Overview.
    if (!git) return [];
    const [first, ...others] = gitWarnings(git).filter(({ severe }) => severe);
    return first ? [{ text: joined(first.text, others.length > 0 && `${others.length} more`), ink: "error" }] : [];
  },
  overview(_scene, { git }) {
    return [
      ["branch", git && (git.problem ?? joined(git.branch ?? "detached", git.base && `from ${git.base}`))],
      [
        "changes",
        !!git?.files &&
          joined(plural(git.files, "file"), countWords(git), git.uncommitted ? `${git.uncommitted} uncommitted` : ""),
      ],
      ["merged", git?.merged && `into ${git.merged}`],
      ["collisions", git && warningTexts(git, 20).join("; ")],
    ];
  },
  candidates(state, input) {
    return input === "worktree"
      ? [...state.agents.values()].flatMap(({ name, git }) => (git?.worktree ? name : []))
      : [];
  },
};
