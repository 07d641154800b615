import * as z from "zod/mini";
import { optional } from "zod/mini";
import type { ContextFill, Usage } from "../../model/usage.ts";
import { env, word } from "../../protocol/fields.ts";
import { read, returns } from "../../protocol/method.ts";

export const GROUPINGS = ["day", "project", "agent", "model", "kind"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const USAGE_METHODS = {
  /** `since` is in milliseconds. Days are those of `time_zone`. `env` may name more homes of agents. */
  "radar.usage.get": read(
    {
      since: optional(z.int()),
      kind: optional(word),
      by: optional(z.enum(GROUPINGS)),
      time_zone: optional(word),
      env: optional(env),
    },
    returns<{ usage: UsageReport }>(),
    { remote: "on-request" },
  ),
};

export interface UsageRow extends Usage {
  /** The day, project, agent, model or kind. Null for requests of which that is not known. */
  key: string | null;
}

export interface UsageReport {
  total: Usage;
  rows: UsageRow[];
  /** What could not be read, and so is missing from the total. */
  problems?: string[];
}

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof USAGE_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Null before its first request. */
    usage?: Usage | null;
    context?: ContextFill | null;
  }
}
