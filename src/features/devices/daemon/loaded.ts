// All of the feature that runs once a device or ntfy is in use.

import type { HandlersOf } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { ANNOUNCER, type News, type Sent } from "../../attention/api.ts";
import { channelsOf } from "./channels.ts";
import { Devices } from "./devices.ts";
import { deviceMethods } from "./methods.ts";
import { Pusher } from "./pusher.ts";
import { Unannounced } from "./unannounced.ts";

export interface Loaded {
  methods: Omit<HandlersOf<"device" | "web" | "notify">, "radar.notify.active">;
  hear(news: News): void;
  reload(): void;
}

const TEST = { title: "A test from Radar", body: "Notices reach you here." };

export function load(services: Services, atDashboard: () => number): Loaded {
  const devices = new Devices(services);
  const pusher = new Pusher(services, devices, atDashboard);
  const isSetUp = (): boolean =>
    !!services.settings.config.notify.ntfy || devices.stored.all().some(({ push }) => push);
  const unannounced = new Unannounced(services, (agent) => isSetUp() && pusher.aboutAgent(agent));

  async function test(): Promise<{ channels: Sent[] }> {
    const phones = channelsOf(services, devices, true).map(async ({ channel, device, send }): Promise<Sent> => {
      const { outcome, message } = await send({ ...TEST, path: "/", tag: "test", urgent: false });
      return { channel, device, outcome, message };
    });
    const [here, ...away] = await Promise.all([services.use(ANNOUNCER).test(TEST), ...phones]);
    const missing = Object.entries({ ntfy: "notify.ntfy is not set", push: "no device is paired" })
      .filter(([channel]) => !away.some((sent) => sent.channel === channel))
      .map(([channel, message]) => ({ channel, device: null, outcome: "off", message }) as Sent);
    return { channels: [...here, ...away, ...missing] };
  }

  return {
    methods: {
      ...deviceMethods(services, devices),
      "radar.notify.test": test,
      "radar.notify.log": () => ({ notices: pusher.list(), set_up: isSetUp() }),
    },
    hear(news) {
      if (!isSetUp()) return;
      if ("words" in news) pusher.aboutFleet(news.words, news.type);
      else for (const agent of news.agents) if (unannounced.announced(agent)) pusher.aboutAgent(agent);
    },
    reload: () => pusher.review(),
  };
}
