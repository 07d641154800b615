import * as z from "zod/mini";
import { optional } from "zod/mini";
import { flag, named, text, word } from "../../protocol/fields.ts";
import { act, read, returns } from "../../protocol/method.ts";
import { DELIVERY_NAMES } from "../../protocol/names.ts";
import type { Delivery } from "../../protocol/views.ts";
import type { FilePatch, Review, ReviewFacts } from "./model/review.ts";

const name = { name: named };
/** With `since`, each file is compared with how it was when last reviewed. */
const changes = { ...name, since: flag };

export const REVIEW_METHODS = {
  "radar.review.get": read(changes, returns<{ review: Review }>({ review: { name: true } })),
  /** As git last saw it, which is what `get` listed. */
  "radar.review.file": read({ ...changes, path: word }, returns<{ file: FilePatch }>()),
  /** How many lines of each file's diff hold the term. One in lower case matches any case. */
  "radar.review.search": read(
    { ...changes, term: text.check(z.minLength(1), z.maxLength(16_384)) },
    returns<{ matches: { path: string; count: number }[]; truncated: boolean }>(),
  ),
  /** `version` is the one that was read. If the file has changed since, it is refused. */
  "radar.review.mark": act({ ...name, path: word, version: word, viewed: z.boolean() }, returns<{ viewed: boolean }>()),
  /** With the `id` of an unsent comment it changes that one's text, and an empty text deletes it. Any other makes a new one. */
  "radar.review.comment": act(
    {
      ...name,
      id: optional(word),
      path: word,
      line: optional(z.int().check(z.gte(1))),
      side: optional(z.enum(["old", "new"])),
      quote: optional(z.string()),
      text: text.check(z.maxLength(16_384)),
    },
    returns<{ id: string | null }>(),
  ),
  "radar.review.discard": act({ ...name, ids: z.array(word) }, returns<{ discarded: number }>()),
  /**
   * Sends the unsent comments as one prompt, and with `again` the unconfirmed ones too. If `revision` is still that of
   * the changes, every file then counts as reviewed.
   */
  "radar.review.send": act(
    { ...name, revision: optional(word), again: flag },
    returns<{ sent: number; delivery: Delivery }>({ delivery: DELIVERY_NAMES }),
  ),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof REVIEW_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Absent until a file of its checkout has been viewed or commented on. */
    review?: ReviewFacts;
  }
}

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    review: "no_comments";
  }
}
