import { optional } from "zod/mini";
import { agent, env } from "../../protocol/fields.ts";
import { act, returns } from "../../protocol/method.ts";
import type { Started } from "../../protocol/methods.ts";

const noted = returns<Started>({ agent: "row", notes: "advice" });

export const SLEEP_METHODS = {
  "radar.agent.sleep": act(agent, noted),
  /** `env` is used only if the daemon no longer has the agent's variables. Absent: the user's login shell. */
  "radar.agent.wake": act({ ...agent, env: optional(env) }, noted),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof SLEEP_METHODS> {}
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    sleep: "cannot_sleep" | "cannot_wake" | "variables_lost";
  }
}
