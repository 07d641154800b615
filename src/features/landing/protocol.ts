import * as z from "zod/mini";
import { optional } from "zod/mini";
import { env, flag, named, text, timeout, word } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import type { Landing, TrialCheck } from "./model/types.ts";

const several = (most: number) => z.array(named).check(z.minLength(1), z.maxLength(most));

export const LANDING_NAMES = { name: true, id: true, reason: "advice", notes: "advice" } as const;
const landings = returns<{ landings: Landing[] }>({ landings: LANDING_NAMES });

export const LANDING_METHODS = {
  /** Queues them in this order, and returns at once. Those that are refused have `failed`. */
  "radar.land": act(
    {
      names: several(100),
      into: optional(word),
      squash: flag,
      message: optional(text.check(z.minLength(1), z.maxLength(65_536))),
      pr: flag,
      /** For one name: the tree that the person was shown, as a trial merge's `revision` gives it. */
      tree: optional(word),
      /** The same, as the `git.revision` of the diff that was shown. */
      revision: optional(word),
      reviewed: flag,
      no_verify: flag,
      env: optional(env),
    },
    landings,
  ),
  "radar.landing.list": read({}, landings),
  /** By its id, or the latest of that name. `results` are those of its last checks. */
  "radar.landing.get": read(
    { name: named },
    returns<{ landing: Landing; results: TrialCheck["results"] }>({ landing: LANDING_NAMES }),
  ),
  /** Returns once all have ended, or `progress` is no longer the one given. */
  "radar.landing.wait": read(
    { ids: several(100), progress: optional(text), timeout_ms: timeout },
    returns<{ landings: Landing[]; progress: string }>({ landings: LANDING_NAMES }),
  ),
  "radar.landing.cancel": act({ name: named }, returns<{ landing: Landing }>({ landing: LANDING_NAMES })),
  /** Sends these review comments of its pull request to the agent. Only a person may. */
  "radar.land.send_comments": act(
    { name: named, ids: z.array(word).check(z.minLength(1), z.maxLength(500)) },
    returns<{ landing: Landing }>({ landing: LANDING_NAMES }),
  ),
  /** It changes nothing, and ends when its caller goes. */
  "radar.land.check": act(
    { names: several(32), into: optional(word), env: optional(env) },
    returns<{ check: TrialCheck }>({ check: { names: true, reason: "advice" } }),
  ),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof LANDING_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Of its worktree: one under way, or one that has failed since its last turn began. */
    landing?: Pick<Landing, "id" | "state" | "reason" | "into"> & {
      /** Of its pull request. */
      url: string | null;
      unsent_comments: number;
    };
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    landing:
      | "base_fails"
      | "checks_changed"
      | "checks_failed"
      | "landing_ended"
      | "landing_live"
      | "no_checks"
      | "project_exists"
      | "untrusted";
  }
}
