// What answers an agent's trust dialog once for all the worktrees of a repository, which share one parent folder.

export const TRUST_REPOSITORY = "Trust it once: that holds for the repository and all its worktrees.";
export const TRUST_PARENT = 'Choose "Trust parent folder" once: that holds for all the worktrees of this repository.';
