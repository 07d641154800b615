import { bind } from "../../config/keys/binding.ts";

declare module "../../config/keys/defaults.ts" {
  interface KeysByFeature {
    registry: typeof REGISTRY_KEYS;
  }
}

export const REGISTRY_KEYS = {
  bindings: { tree: [bind("enrol", "E", "Enrol a registered lead")] },
  before: "forget",
};
