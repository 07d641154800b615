// Tells the user who needs them.

import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { ANNOUNCER } from "../api.ts";
import { Announcer } from "./announcer.ts";
import { createMutes } from "./mutes.ts";
import { startNotifier } from "./notifier.ts";

export function createAttention(services: Services): Feature {
  const announcer = new Announcer(services.settings, services.rows);
  services.provide(ANNOUNCER, announcer);
  return { ...createMutes(services), start: () => startNotifier(services, announcer) };
}
