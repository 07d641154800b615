// Going on with a conversation: resuming it, forking it, and handing its work to another agent.

import * as z from "zod/mini";
import { optional } from "zod/mini";
import { agent, env, flag, text, word } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import { DELIVERY_NAMES } from "../../protocol/names.ts";
import type { Agent, Delivery } from "../../protocol/views.ts";

export interface Resumed {
  agent: Agent;
  /** `started`: an ended agent had it. `running`: a running one has it, and nothing was done. */
  how: "launched" | "started" | "running";
  /** False while it asks something first, such as whether to trust its folder. */
  opened: boolean;
  notes: string[];
}

export interface HandedOff {
  agent: Agent;
  from: Agent;
  /** The new agent is not ready yet. The hand-off goes on by itself once it is. */
  pending: boolean;
  /** The briefing's receipt. */
  delivery: Delivery | null;
  notes: string[];
}

const forNewAgent = { name: optional(text), env: optional(env) };
const NAMES = { agent: "row", notes: "advice", delivery: DELIVERY_NAMES } as const;

export const CONTINUE_METHODS = {
  /** `id` is the agent's own. With `cwd`, a conversation of another directory is copied there. */
  "radar.history.resume": act(
    { id: word, host: optional(word), cwd: optional(word), ...forNewAgent },
    returns<Resumed>({ agent: "row", notes: "advice" }),
  ),
  "radar.agent.fork": act(
    { ...agent, ...forNewAgent, worktree: flag, prompt: optional(z.string()) },
    returns<{ agent: Agent; delivery: Delivery | null; notes: string[] }>(NAMES),
  ),
  "radar.agent.handoff": act(
    {
      ...agent,
      ...forNewAgent,
      kind: word,
      model: optional(word),
      args: optional(z.array(text).check(z.maxLength(4096))),
    },
    returns<HandedOff>({ ...NAMES, from: "row" }),
  ),
  /** What a hand-off would tell the new agent. It refuses what that would. */
  "radar.agent.briefing": read({ ...agent, kind: word }, returns<{ briefing: string }>()),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof CONTINUE_METHODS> {}
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    continuing: "cannot_fork" | "cannot_hand_off";
  }
}
