import { bind } from "../../config/keys/binding.ts";

const MERGE = bind("merge", "J", "Merge its worktree");
const SEND_CONFLICTS = bind("send_conflicts", "K", "Send its conflicts to it");

export const WORKTREE_KEYS = {
  tree: [
    bind("launch_worktree", "B", "Launch in a new worktree"),
    bind("changes", "V", "Review its changes"),
    MERGE,
    SEND_CONFLICTS,
    bind("pull_request", "Y", "Push for a pull request"),
    bind("remove_worktree", "Z", "Remove its worktree"),
    bind("runs", "T", "Runs"),
  ],
  contexts: {
    changes: [
      bind("comment", "enter,i", "Comment on the line", "comment"),
      bind("send", "S", "Send the comments", "send"),
      bind("next_file", "},space", "Next file", "file"),
      bind("previous_file", "{", "Previous file"),
      bind("discard", "D", "Discard the comments"),
      { ...MERGE, hint: "merge" },
      SEND_CONFLICTS,
    ],
    runs: [
      bind("down", "j,down", "Next Run"),
      bind("up", "k,up", "Previous Run"),
      bind("next_attempt", "right,tab", "Next attempt", "attempt"),
      bind("previous_attempt", "left,shift-tab", "Previous attempt"),
      bind("page_down", "pagedown", "Scroll down"),
      bind("page_up", "pageup", "Scroll up"),
      bind("open", "enter,o", "Attach to its agent", "attach"),
      bind("evidence", "e", "Read the evidence", "evidence"),
      bind("diffs", "V", "Compare the diffs", "diffs"),
      bind("accept", "a", "Accept the attempt", "accept"),
      { ...MERGE, hint: "merge" },
      bind("cancel", "x", "Cancel the Run", "cancel"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape,q,T", "Close", "close"),
    ],
  },
};
