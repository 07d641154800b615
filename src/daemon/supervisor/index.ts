import { RadarError } from "../../model/errors.ts";
import type { HARNESS_PARAMS, HarnessResults } from "../../protocol/harnesses.ts";
import type { Feature } from "../feature.ts";
import type { HandlersFor, Jobs } from "../server/handlers.ts";

function unsupported(): never {
  throw new RadarError("unsupported", "This build does not supervise harnesses.");
}

export function createSupervisor(_jobs: Jobs): {
  feature: Feature;
  methods: HandlersFor<typeof HARNESS_PARAMS, HarnessResults>;
} {
  return {
    feature: {},
    methods: {
      "radar.harness.list": unsupported,
      "radar.harness.get": unsupported,
      "radar.harness.logs": unsupported,
      "radar.harness.add": unsupported,
      "radar.harness.edit": unsupported,
      "radar.harness.remove": unsupported,
      "radar.profile.use": unsupported,
    },
  };
}
