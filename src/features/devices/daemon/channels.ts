// The ways to a phone: ntfy, and Web Push to each device that has subscribed.

import type { Services } from "../../../daemon/services.ts";
import { oneLine } from "../../../model/words.ts";
import type { Sent } from "../../attention/api.ts";
import { isPushService } from "../model/push-services.ts";
import type { DeviceRecord, Devices, WebServer } from "./devices.ts";
import { post } from "./post.ts";

export interface Message {
  /** Names and states only. */
  title: string;
  /** May hold a command or an answer. */
  body: string;
  /** Where in the web client it leads. */
  path: string;
  tag: string;
  urgent: boolean;
}

export interface Channel {
  channel: "ntfy" | "push";
  device: string | null;
  send(message: Message): Promise<Pick<Sent, "outcome" | "message"> & { mayRetry?: boolean }>;
}

/** With these, a message in any script fits the 4 KB of a push. */
const MAX_TITLE = 200;
const MAX_BODY_LINE = 300;

const shortBody = (body: string): string =>
  body
    .split("\n", 2)
    .map((line) => oneLine(line, MAX_BODY_LINE))
    .join("\n");

function ntfyChannel({ settings }: Services, server: WebServer | undefined): Channel {
  const { ntfy, ntfy_details } = settings.config.notify;
  return {
    channel: "ntfy",
    device: null,
    async send({ title, body, path, urgent }) {
      const [url, link] = [new URL(ntfy), server && server.url + path];
      // In the query, since a header holds only ASCII.
      url.searchParams.set("title", oneLine(title, MAX_TITLE));
      if (link) url.searchParams.set("click", link);
      if (urgent) url.searchParams.set("priority", "high");
      const { problem, mayRetry } = await post(url, {}, (ntfy_details && shortBody(body)) || link || "Radar");
      return { outcome: problem ? "failed" : "sent", message: problem, mayRetry };
    },
  };
}

function pushChannel(devices: Devices, { id, name }: DeviceRecord, server: WebServer | undefined): Channel {
  return {
    channel: "push",
    device: name,
    async send({ title, body, path, tag }) {
      if (!server) return { outcome: "off", message: '"radar web" is not running' };
      const { sendWebPush } = await import("./web-push.ts");
      // Read at each try, as it may have been revoked since the last.
      const push = devices.stored.get(id)?.push;
      if (!push) return { outcome: "off", message: "notifications are not turned on in its web client" };
      const { subscription, origin } = push;
      if (!isPushService(subscription.endpoint, server.push_services))
        return { outcome: "failed", message: '"radar web" was started without its push service' };
      const notification = { title: oneLine(title, MAX_TITLE), body: shortBody(body), navigate: origin + path, tag };
      const { status, problem, mayRetry } = await sendWebPush(subscription, server, { web_push: 8030, notification });
      if (status !== 404 && status !== 410) return { outcome: problem ? "failed" : "sent", message: problem, mayRetry };
      if (devices.stored.get(id)?.push?.subscription.endpoint === subscription.endpoint)
        devices.change(id, { push: null });
      return { outcome: "failed", message: "its subscription has ended. Open Radar on it to subscribe again" };
    },
  };
}

/** With `unsubscribed`, also the devices that would get nothing. */
export function channelsOf(services: Services, devices: Devices, unsubscribed = false): Channel[] {
  const server = devices.server();
  return [
    ...(services.settings.config.notify.ntfy ? [ntfyChannel(services, server)] : []),
    ...devices.stored
      .all()
      .flatMap((device) => (device.push || unsubscribed ? pushChannel(devices, device, server) : [])),
  ];
}
