import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    usage: typeof USAGE_KEYS;
  }
}

export const USAGE_KEYS = {
  bindings: {
    tree: [bind("usage", "$", "Usage by day")],
    usage: [
      bind("down", "j,down", "Scroll down"),
      bind("up", "k,up", "Scroll up"),
      bind("page_down", "pagedown", "Page down"),
      bind("page_up", "pageup", "Page up"),
      bind("measure", "tab", "Draw cost or tokens", "cost/tokens"),
      bind("help", "?", "Help", "help"),
      bind("close", "escape,q,$", "Close", "close"),
    ],
  },
};
