// What a dashboard asks beyond the rows: screens, views, and facts that are gathered only while someone looks.

import * as z from "zod/mini";
import { optional } from "zod/mini";
import type { Hop, Intent } from "../model/hop.ts";
import { caller, count, flag, named, size, word } from "./fields.ts";
import { act, read, returns } from "./method.ts";
import { PANE_NAMES } from "./names.ts";
import type { Agent, Pane, View } from "./views.ts";

/** One of the two. */
const target = { agent: optional(named), pane: optional(named) };
const viewEnd = returns<{ end: ViewEnd | null }>();
const HERE_ONLY = { remote: "never" } as const;
const NO_RETRY = { retry: "never" } as const;

export const SCREEN_METHODS = {
  "radar.view.open": act(
    {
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
    },
    returns<{ view: View }>(),
    HERE_ONLY,
  ),
  /** The running agent that needs the user most; if they are looking at one that does, the one after it. */
  "radar.view.next": read({ host: optional(word) }, returns<{ agent: Agent | null }>(), HERE_ONLY),
  /** Null for a view that the daemon does not know. */
  "radar.view.wait": read({ id: word }, viewEnd, HERE_ONLY),
  /** `status`: how the view's `argv` exited. */
  "radar.view.close": act({ id: word, status: optional(z.int()) }, viewEnd, HERE_ONLY),
  /** What attaches a new terminal to the pane's server, as an ordinary client. */
  "radar.view.command": act(target, returns<{ argv: string[] }>(), HERE_ONLY),
  /** Answers once the screen differs from `after`. A connection's next peek ends its last. */
  "radar.screen.peek": read({ ...target, after: optional(word) }, returns<{ peek: Peek }>(), NO_RETRY),
  "radar.screen.fit": act({ ...target, ...size }, returns<object>(), NO_RETRY),
  /** With `colour`, the text has SGR sequences, as a peek's does: with `colour_lines`, only in so many last rows. */
  "radar.screen.history": read(
    { ...target, lines: count(100_000), colour: flag, colour_lines: count(100_000) },
    returns<History>(),
    NO_RETRY,
  ),
  "radar.screen.page": act({ ...target, direction: z.enum(["up", "down"]) }, returns<object>(), NO_RETRY),
  /** The panes that hold no agent. `running` is the command line in the foreground. */
  "radar.survey.panes": read(
    {},
    returns<{ panes: (Pane & { running: string | null })[] }>({ panes: PANE_NAMES }),
    NO_RETRY,
  ),
  /** Those of the agents whose program has been replaced. */
  "radar.survey.binaries": read(
    { agents: z.array(word).check(z.maxLength(1000)) },
    returns<{ stale: string[] }>(),
    NO_RETRY,
  ),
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
  /** How many lines at its start have no colour because of `colour_lines`. */
  plain_lines?: number;
  text: string;
  /** The program holds the alternate screen, so only it knows what came before. */
  alternate: boolean;
}
