import type { HARNESS_PARAMS, HarnessResults } from "../../protocol/harnesses.ts";
import type { Feature } from "../feature.ts";
import type { HandlersFor, Jobs } from "../server/handlers.ts";

export function createSupervisor(_jobs: Jobs): {
  feature: Feature;
  methods: HandlersFor<typeof HARNESS_PARAMS, HarnessResults>;
} {
  return { feature: {}, methods: {} };
}
