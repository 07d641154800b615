import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    landing: typeof LANDING_KEYS;
  }
}

const LAND = bind("land", "U", "Land: check, then merge");

export const LANDING_KEYS = {
  bindings: {
    tree: [LAND],
    changes: [{ ...LAND, hint: "land" }],
    land: [
      bind("submit", "enter", "Land it", "land"),
      bind("squash", "tab,shift-tab", "Merge or squash", "merge/squash"),
      bind("pull_request", "p", "Through a pull request, or not", "pull request"),
      bind("reviewed", "r", "Say that you have read its changes to the checks", "read"),
      bind("close", "escape,q", "Cancel", "cancel"),
    ],
    landing: [
      bind("next_comment", "right,tab", "Next comment", "comment"),
      bind("previous_comment", "left,shift-tab", "Previous comment"),
      bind("down", "j,down", "Scroll down"),
      bind("up", "k,up", "Scroll up"),
      bind("tick", "space", "Read on, then tick the comment", "tick"),
      bind("send", "S", "Send the ticked comments to the agent", "send"),
      bind("cancel", "x", "Cancel the landing", "cancel it"),
      bind("close", "escape,q,enter", "Close", "close"),
    ],
  },
  before: "finish",
  presets: { harness: { tree: { land: ["y"] } } },
};
