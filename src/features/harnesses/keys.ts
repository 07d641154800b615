import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    harnesses: typeof HARNESS_KEYS;
  }
}

export const HARNESS_KEYS = {
  bindings: {
    tree: [
      bind("new_harness", "+", "New harness"),
      bind("edit_harness", "C", "Edit the harness"),
      bind("profiles", "P", "Profile switcher"),
      bind("all_harnesses", "H", "Show all, or the profile's"),
    ],
  },
  presets: { harness: { tree: { new_harness: ["n"], edit_harness: ["e"], profiles: ["p"] } } },
};
