// Wires the jobs that build on the runtime.
import type { Feature } from "./feature.ts";
import type { Jobs } from "./server/handlers.ts";

export function createFeatures(_jobs: Jobs) {
  const features: Feature[] = [];
  return { features, methods: {} };
}
