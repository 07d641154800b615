import { ECDH } from "node:crypto";
import { generateVAPIDKeys } from "web-push";
import { RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import type { Subscription } from "../../../web/contract.ts";

const AUTH_BYTES = 16;

export const newVapidKeys = (): { publicKey: string; privateKey: string } => generateVAPIDKeys();

export function checkKeys({ keys }: Subscription): void {
  const isPoint = attempt(() => ECDH.convertKey(Buffer.from(keys.p256dh, "base64url"), "prime256v1"));
  if (isPoint && Buffer.from(keys.auth, "base64url").length >= AUTH_BYTES) return;
  throw new RadarError("bad_subscription", "The subscription's keys are not those of Web Push. Subscribe again.");
}
