// What a dashboard asks beyond the rows: screens, views, and facts that are gathered only while someone looks.
import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import type { Hop, Intent } from "../model/hop.ts";
import { agent, caller, count, flag, none, word } from "./fields.ts";

/** One of the two. */
const target = { agent: optional(word), pane: optional(word) };
const side = z.int().check(z.gte(1), z.lte(10_000));

export const SCREEN_PARAMS = {
  "radar.view.open": object({
    ...target,
    /** `attach`: on the caller's terminal. `focus`: in a client already attached. `open`: focus if it can, else attach. */
    mode: z.enum(["attach", "focus", "open"]),
    caller,
    /** The agents and panes that hops go through. By default, the running agents by workspace and age. */
    order: optional(z.array(word).check(z.maxLength(20_000))),
    /** The caller will wait for the view's end, and show whatever the user asked for. */
    waits: flag,
    true_colour: flag,
    /** No keys and no ribbon: it is shown inside a viewer on another machine. */
    bare: flag,
  }),
  "radar.view.next": object({ host: optional(word) }),
  "radar.view.wait": object({ id: word }),
  /** `status`: how the view's `argv` exited. */
  "radar.view.close": object({ id: word, status: optional(z.int()) }),
  "radar.view.command": object(target),

  /** Answers once the screen differs from `after`. A connection's next peek ends its last. */
  "radar.screen.peek": object({ ...target, after: optional(word) }),
  "radar.screen.fit": object({ ...target, columns: side, rows: side }),
  "radar.screen.history": object({ ...target, lines: count(100_000) }),
  "radar.screen.page": object({ ...target, direction: z.enum(["up", "down"]) }),

  "radar.survey.panes": none,
  "radar.survey.tasks": none,
  "radar.survey.binaries": object({ agents: z.array(word).check(z.maxLength(1000)) }),
  "radar.survey.agent": object(agent),

  "radar.attention.mute": object({ ...agent, muted: z.boolean() }),
  /** With no `minutes`, until its state or its dialog changes. */
  "radar.attention.snooze": object({ ...agent, minutes: count(10_080) }),
};

export type Target = { agent: string } | { pane: string };

export interface ViewEnd {
  /** What the user asked for with the key that ended it. `watch`: the same, read-only. */
  intent: Exclude<Intent, Hop> | "watch";
  /** What was on show last. */
  target: Target;
}

export interface Peek {
  /** Equal for equal screens. */
  digest: string;
  /** Its rows, with SGR sequences that carry over from one to the next. */
  text: string;
  /** Null for the last screen of an agent that has ended. */
  size: { columns: number; rows: number } | null;
}

export interface History {
  text: string;
  /** The program holds the alternate screen, so only it knows what came before. */
  alternate: boolean;
}
