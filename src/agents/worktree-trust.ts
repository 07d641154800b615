// What answers an agent's trust dialog once for all the worktrees of a repository, which share one parent folder.

const FOLLOWS_REPOSITORY = "Trust it once: that holds for the repository and all its worktrees.";
const BY_PATH = 'Choose "Trust parent folder" once: that holds for all the worktrees of this repository.';

const STEPS: Record<string, string> = {
  claude: FOLLOWS_REPOSITORY,
  codex: FOLLOWS_REPOSITORY,
  gemini: BY_PATH,
  pi: BY_PATH,
};

export function worktreeTrustStep(kind: string): string | undefined {
  return STEPS[kind];
}
