import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    worktrees: typeof WORKTREE_KEYS;
  }
}

const MERGE = bind("merge", "J", "Merge its worktree");
const FINISH = bind("finish", "F", "Finish: merge and clean up");
const SEND_CONFLICTS = bind("send_conflicts", "K", "Send its conflicts to it");

export const WORKTREE_KEYS = {
  bindings: {
    tree: [
      bind("launch_worktree", "B", "Launch in a new worktree"),
      bind("changes", "V", "Review its changes"),
      FINISH,
      MERGE,
      SEND_CONFLICTS,
      bind("pull_request", "Y", "Push for a pull request"),
      bind("remove_worktree", "Z", "Remove its worktree"),
    ],
    changes: [
      bind("viewed", "v", "Mark the file as viewed", "viewed"),
      bind("comment", "enter,i", "Comment on the line", "comment"),
      bind("send", "S", "Send the comments", "send"),
      bind("next_match", "n", "Next match", "next match"),
      bind("previous_match", "N", "Previous match"),
      bind("zoom", "z", "Use the whole screen", "zoom"),
      { ...FINISH, hint: "finish" },
      bind("prompt", "r", "Reply to the agent", "reply"),
      bind("since", "u", "Since the last review, or all", "updates"),
      bind("next_file", "},space", "Next file", "file"),
      bind("previous_file", "{", "Previous file"),
      bind("editor", "e,ctrl-g", "Open the line in $EDITOR", "edit"),
      bind("search", "/", "Search every file", "search"),
      bind("files", "f", "Go to a file", "files"),
      bind("next_hunk", ">", "Next hunk"),
      bind("previous_hunk", "<", "Previous hunk"),
      bind("discard", "D", "Discard the comments"),
      MERGE,
      SEND_CONFLICTS,
      bind("close", "escape", "End the search, leave the whole screen, or go back", "back"),
      bind("help", "?", "Help", "help"),
    ],
    finish: [
      bind("submit", "enter", "Finish, or have the agent resolve its conflicts", "confirm"),
      bind("squash", "tab,shift-tab", "Merge or squash", "merge/squash"),
      bind("close", "escape", "Cancel", "cancel"),
    ],
  },
};
