import type { AgentFacts } from "../../../commands/command.ts";
import { branchWords, gitWarnings } from "../model/words.ts";

export const WORKTREES: AgentFacts = {
  detail: ({ git }) =>
    git
      ? [
          branchWords(git),
          ...gitWarnings(git)
            .slice(0, 2)
            .map(({ text }) => text),
        ]
      : [],
  after: "directory",
  rows: ({ git }) => [["git", git?.problem]],
};
