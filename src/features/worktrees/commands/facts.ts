import type { AgentFacts } from "../../../commands/command.ts";
import { branchWords, warningTexts } from "../model/words.ts";

export const WORKTREES: AgentFacts = {
  detail: ({ git }) => (git ? [branchWords(git), ...warningTexts(git).slice(0, 2)] : []),
  after: "directory",
  rows: ({ git }) => [["git", git?.problem]],
};
