// When the last panes of a window or a session exit in one moment, tmux crashes as it tells a control client of the
// first. What a hook does is told to nobody. So such a pane outlives its program, and a hook closes it.
import type { Command } from "./syntax.ts";

const MARKED = "@radar_close";

/** Unless the user's settings keep dead panes. */
export const closingQuietly = (pane: string): Command[] => [
  ["set", "-pF", "-t", pane, MARKED, "#{==:#{remain-on-exit},off}"],
  ["set", "-pF", "-t", pane, "remain-on-exit", `#{?#{${MARKED}},on,#{remain-on-exit}}`],
];

/** A hook whose pane has gone is run for some other pane, which must be left alone. */
export const CLOSE_HOOK = `if -F "#{&&:#{pane_dead},#{${MARKED}}}" { kill-pane }`;

/** tmux 3.3 can miss an exit, and then runs no hook until another child of its own ends. */
export const NOTICE_EXITS: Command = ["run", "-b", "true"];
