import type { Feature } from "../../../../daemon/feature.ts";
import type { Services } from "../../../../daemon/services.ts";
import { WaitLog } from "./wait-log.ts";

export function createRecap(services: Services): Feature {
  const waits = new WaitLog(services);
  return {
    methods: {
      "radar.recap": async (params, call) => ({
        recap: await (await import("./fleet.ts")).recapFleet(services, waits, params, call),
      }),
    },
    start: () => waits.start(),
    close: () => waits.noteRunning(),
  };
}
