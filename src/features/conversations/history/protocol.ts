import * as z from "zod/mini";
import { optional } from "zod/mini";
import { DRIVEN } from "../../../agents/summary.ts";
import { count, env, flag, text, word } from "../../../protocol/fields.ts";
import { read, returns } from "../../../protocol/method.ts";
import type { Home } from "../api.ts";
import { type History, MAX_LIMIT, type PastConversation } from "./types.ts";

const history = returns<History>({ conversations: { agent: true } });

const filters = {
  host: optional(word),
  cwd: optional(word),
  kind: optional(z.enum(DRIVEN)),
  /** As `--since` takes it. Days are the daemon's. */
  since: optional(word),
  limit: count(MAX_LIMIT),
  preview: flag,
  /** The caller's variables, which may name other homes. */
  env: optional(env),
  /** While the index is being built, answer from what it has so far. */
  no_wait: flag,
};

const found = z.looseObject({ id: z.string(), kind: z.string() });

export const HISTORY_METHODS = {
  "radar.history.list": read(filters, history),
  "radar.history.search": read({ text, ...filters }, history),
  /** These two are for the command line, which reads the index itself. */
  "radar.history.homes": read({}, returns<{ homes: Home[] }>(), { remote: "never" }),
  /** Names each conversation's agent, and masks the harnesses' secrets. */
  "radar.history.annotate": read(
    { conversations: z.array(found).check(z.maxLength(MAX_LIMIT)) },
    returns<{ conversations: PastConversation[] }>(),
    { remote: "never" },
  ),
};

declare module "../../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof HISTORY_METHODS> {}
}

declare module "../../../model/error-codes.ts" {
  interface ErrorCodes {
    history: "index_busy" | "index_failed";
  }
}
