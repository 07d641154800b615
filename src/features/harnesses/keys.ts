import { bind } from "../../config/keys/binding.ts";

export const HARNESS_KEYS = {
  tree: [
    bind("new_harness", "+", "New harness"),
    bind("edit_harness", "C", "Edit the harness"),
    bind("profiles", "P", "Profile switcher"),
    bind("all_harnesses", "H", "Show all, or the profile's"),
  ],
  contexts: {},
  preset: { new_harness: ["n"], edit_harness: ["e"], profiles: ["p"] },
};
