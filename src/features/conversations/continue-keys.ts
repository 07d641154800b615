import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    continuing: typeof CONTINUE_KEYS;
  }
}

export const CONTINUE_KEYS = {
  bindings: { tree: [bind("fork", "%", "Fork its conversation"), bind("hand_off", "h", "Hand its work off")] },
  before: "add_shell",
};
