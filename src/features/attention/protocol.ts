import * as z from "zod/mini";
import { agent, count } from "../../protocol/fields.ts";
import { act } from "../../protocol/method.ts";
import { oneAgent } from "../../protocol/names.ts";

export const ATTENTION_METHODS = {
  "radar.attention.mute": act({ ...agent, muted: z.boolean() }, oneAgent),
  "radar.attention.pin": act({ ...agent, pinned: z.boolean() }, oneAgent),
  /** With no `minutes`, until its state or its dialog changes. */
  "radar.attention.snooze": act({ ...agent, minutes: count(10_080) }, oneAgent),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof ATTENTION_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Either keeps it out of notifications, the inbox and the jump keys. */
    muted?: boolean;
    snoozed?: boolean;
    /** It stays at the top of the tree. */
    pinned?: boolean;
    /** It is at rest or blocked, and a terminal shows its pane. Otherwise absent. */
    watched?: true;
    /** Beside `watched`: how its last turn ended, which for that reason left it `idle` and not `done`. */
    ended_in_view?: "finished" | "error";
  }
}
