import * as z from "zod/mini";
import { optional } from "zod/mini";
import { env, word } from "../../protocol/fields.ts";
import { read, returns } from "../../protocol/method.ts";
import { GROUPINGS, type UsageReport } from "./model/totals.ts";

export const USAGE_METHODS = {
  /** `since` is in milliseconds. Days are those of `time_zone`. `env` may name more homes of agents. */
  "radar.usage.get": read(
    {
      host: optional(word),
      since: optional(z.int()),
      kind: optional(word),
      by: optional(z.enum(GROUPINGS)),
      time_zone: optional(word),
      env: optional(env),
    },
    returns<{ usage: UsageReport }>(),
  ),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof USAGE_METHODS> {}
}
