import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    worktrees: typeof WORKTREE_KEYS;
  }
}

const MERGE = bind("merge", "J", "Merge its worktree");
const SEND_CONFLICTS = bind("send_conflicts", "K", "Send its conflicts to it");

export const WORKTREE_KEYS = {
  bindings: {
    tree: [
      bind("launch_worktree", "B", "Launch in a new worktree"),
      bind("changes", "V", "Review its changes"),
      MERGE,
      SEND_CONFLICTS,
      bind("pull_request", "Y", "Push for a pull request"),
      bind("remove_worktree", "Z", "Remove its worktree"),
    ],
    changes: [
      bind("comment", "enter,i", "Comment on the line", "comment"),
      bind("send", "S", "Send the comments", "send"),
      bind("next_file", "},space", "Next file", "file"),
      bind("previous_file", "{", "Previous file"),
      bind("discard", "D", "Discard the comments"),
      { ...MERGE, hint: "merge" },
      SEND_CONFLICTS,
    ],
  },
};
