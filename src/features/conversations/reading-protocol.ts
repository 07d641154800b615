// The methods that read one conversation.
import * as z from "zod/mini";
import { optional } from "zod/mini";
import { env, flag, named, word } from "../../protocol/fields.ts";
import { read, returns } from "../../protocol/method.ts";
import type { ConversationPage, Match } from "./model/pages.ts";

const which = {
  /** An agent's name or id, a conversation's id, or the start of only one. */
  conversation: named,
  /** One of its subagents, at any depth, in its place. */
  subagent: optional(word),
  /** The caller's, which may name other homes to look in. */
  env: optional(env),
};
const position = optional(z.int().check(z.gte(-1)));

export const READING_METHODS = {
  /** The last page, as the conversation now stands: what was rewound is left out. */
  "radar.conversation.read": read(
    {
      ...which,
      /** The page that ends just before this position, which must be an entry's. */
      before: position,
      /** The page that starts just after this position. It costs as much as reading back to there from `before`. */
      after: position,
      /**
       * The `mark` of the last page that was read. The answer is what is new, after a few entries that came before.
       * It replaces all that the caller holds from its first entry on, which takes back what was rewound. If the
       * caller does not hold that entry, more has changed than fits a page.
       */
      since: optional(word),
      /** Long pages, with long texts whole. */
      whole: flag,
    },
    returns<ConversationPage>({ conversation: { agent: true } }),
  ),
  /** The entries that hold some text, oldest first. Text in lower case matches any case. `total` may be more. */
  "radar.conversation.find": read({ ...which, text: word }, returns<{ matches: Match[]; total: number }>()),
  /** The newest first. */
  "radar.conversation.subagents": read(which, returns<{ subagents: { id: string; title: string }[] }>()),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof READING_METHODS> {}
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    reading: "no_conversation";
  }
}
