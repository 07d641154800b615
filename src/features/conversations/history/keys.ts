import { bind } from "../../../config/keys/binding.ts";

declare module "../../../config/keys/defaults.ts" {
  interface KeysByFeature {
    history: typeof HISTORY_KEYS;
  }
}

export const HISTORY_KEYS = {
  bindings: {
    tree: [bind("history", "ctrl-f", "Search past conversations")],
    history: [
      bind("resume", "enter", "Resume, or go to its agent", "resume"),
      bind("down", "down,ctrl-n", "Down", "move"),
      bind("up", "up,ctrl-p", "Up"),
      bind("page_down", "pagedown", "Down a page"),
      bind("page_up", "pageup", "Up a page"),
      bind("next_host", "tab", "Search one host, or all", "host"),
      bind("close", "escape", "Close", "close"),
    ],
  },
};
