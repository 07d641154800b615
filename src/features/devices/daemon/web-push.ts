import { generateRequestDetails, generateVAPIDKeys } from "web-push";
import { hash } from "../../../system/digest.ts";
import type { PushMessage, Subscription } from "../../../web/contract.ts";
import type { WebServer } from "./devices.ts";
import { type Posted, post } from "./post.ts";

/** A phone that is off for longer finds the inbox more use than the notice. */
const TTL_SECONDS = 12 * 3600;
/** Apple refuses a subject at localhost, and Radar has no address of its own. */
const NO_SUBJECT = "mailto:radar@example.com";

export const newVapidKeys = (): WebServer["vapid"] => generateVAPIDKeys();

export function sendWebPush(to: Subscription, { url, vapid }: WebServer, message: PushMessage): Promise<Posted> {
  const subject = url.startsWith("https:") && new URL(url).hostname !== "localhost" ? url : NO_SUBJECT;
  const { headers, body } = generateRequestDetails(to, JSON.stringify(message), {
    vapidDetails: { subject, ...vapid },
    TTL: TTL_SECONDS,
    urgency: "high",
    // A later notice for the same agent replaces one that still waits at the service.
    topic: hash(message.notification.tag, 32),
  });
  return post(new URL(to.endpoint), headers, body);
}
