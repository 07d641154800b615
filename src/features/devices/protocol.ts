// Paired devices, and what `radar web` asks of the daemon for them.

import * as z from "zod/mini";
import { between, flag, word } from "../../protocol/fields.ts";
import { returns, withRemote } from "../../protocol/method.ts";
import type { Device } from "../../web/contract.ts";
import type { Sent } from "../attention/api.ts";

export interface Pairing {
  url: string;
  code: string;
  expires_at: string;
}

export interface PairedDevice extends Device {
  paired_at: string;
  last_seen_at: string;
  connected: boolean;
  /** It has a Web Push subscription. */
  push: boolean;
}

/** What became of one thing that was to go to the phone. */
export interface Notice {
  id: string;
  at: string;
  agent: string | null;
  title: string;
  /** `sent`: some channel took it. `dropped`: it was not tried. */
  outcome: "held" | "sending" | "sent" | "failed" | "dropped" | "unknown";
  why: string;
  channels: Sent[];
}

const { admin, read } = withRemote("on-request");
const { admin: own, act } = withRemote("never");
const token = { token: word };
const subscription = z.object({ endpoint: word, keys: z.object({ p256dh: word, auth: word }) });
const oneDevice = returns<{ device: PairedDevice }>();

export const DEVICE_METHODS = {
  "radar.device.pair": admin({ read_only: flag }, returns<{ pairing: Pairing }>(), { retry: "never" }),
  /** `url` is null while `radar web` is not running. */
  "radar.device.list": admin({}, returns<{ devices: PairedDevice[]; url: string | null }>(), { retry: "free" }),
  "radar.device.revoke": admin({ device: word }, oneDevice),
  "radar.notify.test": admin({}, returns<{ channels: Sent[] }>(), { retry: "never" }),
  /** Oldest first. `set_up`: ntfy is set, or a device has subscribed. */
  "radar.notify.log": read({}, returns<{ notices: Notice[]; set_up: boolean }>()),
  /** The person has just pressed a key at a dashboard. */
  "radar.notify.active": act({}, returns<object>(), { retry: "never" }),
  /** The process `pid` serves the client at `url`, for as long as it lives. */
  "radar.web.serve": own(
    { url: word, pid: between(1, 2 ** 31), push_services: z.array(word) },
    returns<{ push_key: string }>(),
  ),
  "radar.web.redeem": own({ code: word, name: word }, returns<{ token: string; device: Device }>()),
  "radar.web.identify": own(token, returns<{ device: Device; push_endpoint: string | null }>()),
  /** From now on this connection is the device's, and has only its rights. */
  "radar.web.assume": own(token, returns<object>()),
  "radar.web.unpair": own(token, returns<object>()),
  /** `origin`: where the device reaches the client, and so where its notifications lead. */
  "radar.web.subscribe": own({ ...token, origin: word, subscription: z.nullable(subscription) }, returns<object>()),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof DEVICE_METHODS> {}
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    devices: "bad_code" | "bad_subscription" | "not_paired" | "too_many_devices" | "web_not_running";
  }
}
