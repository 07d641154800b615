import * as z from "zod/mini";
import { agent, env, text } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import { oneAgent } from "../../protocol/names.ts";
import type { Continuation } from "./api.ts";

/** One window of one account. */
export interface Quota {
  host: string;
  kind: string;
  /** The agent's home folder. */
  account: string;
  /** A provider, or a model's own limit, where one account has several windows of one length. */
  scope: string | null;
  window_minutes: number;
  used_percent: number;
  resets_at: string | null;
  seen_at: string;
}

export const QUOTA_METHODS = {
  /** `env` may name one more home to look in. */
  "radar.quota.list": read({ env: z.optional(env) }, returns<{ quotas: Quota[] }>()),
  /** With no `after_ms`, at the reset. */
  "radar.quota.continue": act(
    { ...agent, text: z.optional(text), after_ms: z.optional(z.int().check(z.gte(0), z.lte(31 * 86_400_000))) },
    oneAgent,
  ),
  "radar.quota.cancel": act(agent, oneAgent),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof QUOTA_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Set while it is to go on after a usage limit, with nobody at it. */
    continuation?: Continuation;
  }
  interface Sections {
    quotas: Quota[];
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    quota: "not_limited" | "no_reset_time";
  }
}
