// Paired phones and browsers, and the notices that go to them. Little of it is loaded until it is used.

import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { Collection } from "../../../store/collection.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { ANNOUNCER } from "../../attention/api.ts";
import { DEVICE_METHODS } from "../protocol.ts";
import type { Loaded } from "./loaded.ts";

type Handler = (params: object, call: unknown) => unknown;

export function createDevices(services: Services): Feature {
  let atDashboard = 0;
  const load = onFirstUse(async () => (await import("./loaded.ts")).load(services, () => atDashboard));
  const ifLoaded = (act: (loaded: Loaded) => void): void =>
    void load.begun?.then(act).catch((error) => logFault("notices failed", error));
  const loadForNtfy = (): void => void (services.settings.config.notify.ntfy && load());
  const handlerOf =
    (method: string): Handler =>
    async (params, call) =>
      ((await load()).methods as Record<string, Handler>)[method]?.(params, call);

  services.use(ANNOUNCER).follow((news) => ifLoaded((loaded) => loaded.hear(news)));
  return {
    methods: {
      ...Object.fromEntries(Object.keys(DEVICE_METHODS).map((method) => [method, handlerOf(method)])),
      "radar.notify.active": () => {
        atDashboard = services.clock.now();
        return {};
      },
    },
    start() {
      if (new Collection<{ push: unknown }>(services.db, "devices").all().some(({ push }) => push)) void load();
      loadForNtfy();
    },
    reload() {
      loadForNtfy();
      ifLoaded((loaded) => loaded.reload());
    },
  };
}
