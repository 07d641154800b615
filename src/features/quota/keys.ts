import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    quota: typeof QUOTA_KEYS;
  }
}

export const QUOTA_KEYS = {
  bindings: {
    inbox: [
      bind("wait", "w", "At a usage limit: wait"),
      bind("continue", "c", "At a usage limit: continue at the reset, or cancel that"),
      bind("hand_off", "h", "At a usage limit: hand off to another agent"),
    ],
  },
  before: "start",
};
