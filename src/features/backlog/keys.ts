import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    backlog: typeof BACKLOG_KEYS;
  }
}

export const BACKLOG_KEYS = {
  bindings: {
    tree: [bind("backlog", "Q", "Backlog")],
    backlog: [
      bind("down", "j,down", "Next item"),
      bind("up", "k,up", "Previous item"),
      bind("page_down", "pagedown", "Down a page"),
      bind("page_up", "pageup", "Up a page"),
      bind("first", "g,home", "To the top"),
      bind("last", "G,end", "To the end"),
      bind("review", "enter,V", "Review its changes", "review"),
      bind("land", "U", "Land it, or see its landing", "land"),
      bind("comment", "i", "Send it back with a comment", "comment"),
      bind("retry", "r", "Queue it again", "retry"),
      bind("reject", "x", "Reject it", "reject"),
      bind("add", "a", "Add an item", "add"),
      bind("start", "S", "Start the backlog", "start"),
      bind("pause", "P", "Pause the backlog", "pause"),
      bind("edit", "e", "Edit it", "edit"),
      bind("earlier", "K", "Move it up the queue", "earlier"),
      bind("later", "J", "Move it down the queue", "later"),
      bind("open", "o", "Attach to its agent", "attach"),
      bind("read", "v", "Read all of it"),
      bind("remove", "D", "Remove it"),
      bind("next_project", "tab", "Next project", "project"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape,q,Q", "Close", "close"),
    ],
  },
};
