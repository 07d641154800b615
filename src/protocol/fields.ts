// The pieces that methods' parameters are made of.
import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { MAX_DOLLARS } from "../model/dollars.ts";

export const text = z.string().check(z.regex(/^[^\0]*$/, "must not hold a NUL character"));
export const word = text.check(z.minLength(1), z.maxLength(4096));
export const flag = optional(z.boolean());
export const between = (least: number, most: number) => z.int().check(z.gte(least), z.lte(most));
export const count = (most: number) => optional(between(1, most));
/** No more than a timer can hold. */
export const timeout = optional(between(0, 2 ** 31 - 1));
/** A terminal's. */
export const size = { columns: between(1, 10_000), rows: between(1, 10_000) };
export const dollars = z.number().check(z.gt(0), z.lte(MAX_DOLLARS));
export const env = z.record(text, text);

/** An agent, pane or worktree, which as `host/name` is another machine's. */
export const named = word.check(z.minLength(1));
/** A workspace's name may hold a slash, so only its handle can name a host. */
export const namedIfHandle = word.check(z.minLength(1));
export const agent = { agent: named };

/** Where the caller sits: its `TMUX` and `TMUX_PANE`, if it runs in tmux, and its pane in Herdr. */
export const caller = optional(
  object({ tmux: optional(text), pane: optional(text), herdr: optional(object({ socket: text, pane: text })) }),
);
