import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    attention: typeof ATTENTION_KEYS;
  }
}

export const ATTENTION_KEYS = {
  bindings: { tree: [bind("pin", "*", "Pin to the top, or unpin")] },
  before: "mark",
};
