import { FileDiff, GitBranch } from "lucide-preact";
import type { WebFeature } from "../../../web/browser/state/features.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { Counts } from "../../../web/browser/ui/parts.tsx";
import { agentPath } from "../../../web/contract.ts";
import { branchWords, warningTexts } from "../model/words.ts";

const View = lazy(async () => (await import("./changes.tsx")).Changes);
const List = lazy(async () => (await import("./worktrees.tsx")).Worktrees);

export const WORKTREES: WebFeature = {
  pages: [{ path: "worktrees", label: "Worktrees", Icon: GitBranch, View: List }],
  tabs: [{ path: "changes", label: "Changes", View, has: ({ git }) => !!git, alone: true }],
  Figures: ({ agent: { git } }) => (
    <span class="changed">{git?.merged ? "merged" : !!git?.files && <Counts {...git} />}</span>
  ),
  facts: ({ git }) => [
    ["branch", git && branchWords(git)],
    ["warnings", git && warningTexts(git).join("\n")],
  ],
  Offers: ({ agent: { id, git, state } }) =>
    git?.files && !git.merged && state !== "blocked" ? (
      <a class="button" href={`${agentPath(id)}/changes`}>
        <FileDiff /> Review <Counts {...git} />
      </a>
    ) : null,
};
