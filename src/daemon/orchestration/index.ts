import type { ORCHESTRATION_PARAMS, OrchestrationResults } from "../../protocol/orchestration.ts";
import type { Feature } from "../feature.ts";
import type { HandlersFor, Jobs } from "../server/handlers.ts";

export function createOrchestration(_jobs: Jobs): {
  feature: Feature;
  methods: HandlersFor<typeof ORCHESTRATION_PARAMS, OrchestrationResults>;
} {
  return { feature: {}, methods: {} };
}
