import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    runs: typeof RUN_KEYS;
  }
}

export const RUN_KEYS = {
  bindings: {
    tree: [bind("runs", "T", "Runs")],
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
      bind("merge", "J", "Merge its worktree", "merge"),
      bind("cancel", "x", "Cancel the Run", "cancel"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape,q,T", "Close", "close"),
    ],
  },
};
