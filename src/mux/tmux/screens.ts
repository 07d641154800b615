// A pane's screen and history for a person to read, and its size while they do.
import type { PaneRef } from "../../model/agent.ts";
import type { Screens } from "../multiplexer.ts";
import { NEW_TAB_SIZE } from "./names.ts";
import type { Requests } from "./requests.ts";
import { type Command, script } from "./syntax.ts";

/** Unpinned again, the window follows whoever comes to look at it, so a crash leaves nothing to give back. */
export const resizing = (target: string, size: readonly string[]): Command[] => [
  ["resize-window", "-t", target, ...size],
  ["set", "-wu", "-t", target, "window-size"],
];

const STILL_FITTED = "#{==:#{@radar_fit},#{window_width}x#{window_height}}";
const UNSEEN = "#{==:#{window_active_clients},0}";
const restoring = (target: string): Command[] => [
  ["if", "-F", "-t", target, `#{&&:${STILL_FITTED},${UNSEEN}}`, script(resizing(target, NEW_TAB_SIZE))],
  ["set", "-wu", "-t", target, "@radar_fit"],
];

export function tmuxScreens(requests: Requests, own: boolean): Screens {
  const withFacts = async (pane: PaneRef, facts: string, capture: string[]): Promise<[number[], string]> => {
    const output = await requests.guarded(pane, [
      ["display", "-p", "-t", pane.id, facts],
      ["capture-pane", "-p", "-t", pane.id, ...capture],
    ]);
    const end = output.indexOf("\n");
    return [output.slice(0, end).split(" ").map(Number), output.slice(end + 1, -1)];
  };
  return {
    async peek(pane) {
      const [[columns = 0, rows = 0], text] = await withFacts(pane, "#{pane_width} #{pane_height}", ["-eN"]);
      return { text, size: { columns, rows } };
    },
    async history(pane, lines) {
      const [[alternate], text] = await withFacts(pane, "#{alternate_on}", ["-J", "-S", `-${lines}`]);
      // tmux 3.2 pads a joined line with cells that were never written.
      const trimmed = text.split("\n").map((line) => line.trimEnd());
      return { text: trimmed.join("\n"), alternate: alternate === 1 };
    },
    async fit(pane, { columns, rows }) {
      if (!own) return;
      // Shrinking would wreck a split.
      const free = `#{&&:#{==:#{window_panes},1},${UNSEEN}}`;
      const fitting = [
        ...resizing(pane.id, ["-x", String(columns), "-y", String(rows)]),
        ["set", "-w", "-t", pane.id, "@radar_fit", `${columns}x${rows}`],
      ];
      await requests.guarded(pane, [["if", "-F", "-t", pane.id, free, script(fitting)]]);
    },
    async unfit(pane) {
      if (!own) return;
      if (pane) await requests.guarded(pane, restoring(pane.id));
      else await requests.onUnseenWindows("#{@radar_fit}", restoring);
    },
  };
}
