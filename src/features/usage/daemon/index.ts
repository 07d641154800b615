import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { USAGE } from "../api.ts";

export function createUsage(services: Services): Feature {
  services.provide(USAGE, {
    of: () => null,
    current: async () => null,
    onChange() {},
    priceOf: async () => "none",
    reportStatus() {},
  });
  return {};
}
