// A pane's screen and history for a person to read, and its size while they do.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { PaneRef } from "../../model/agent.ts";
import { type Screens, unlessGone } from "../multiplexer.ts";
import { NEW_TAB_SIZE, uniqueName } from "./names.ts";
import type { Requests } from "./requests.ts";
import { type Command, literal } from "./syntax.ts";

/** Unpinned again, the window follows whoever comes to look at it, so a crash leaves nothing to give back. */
export const resizing = (target: string, size: readonly string[]): Command[] => [
  ["resize-window", "-t", target, ...size],
  ["set", "-wu", "-t", target, "window-size"],
];

/** What else tmux writes along with colours. Inside a secret, it would hide that from the censor. */
const LINKS_AND_SHIFTS = /\x1b\]8;[^\x1b\n]*\x1b\\|[\x0e\x0f]/g;

const STILL_FITTED = "#{==:#{@radar_fit},#{window_width}x#{window_height}}";
const UNSEEN = "#{==:#{window_active_clients},0}";
const NOT_OURS = `#{?#{&&:${STILL_FITTED},${UNSEEN}},0,1}`;

function countLines(text: string): number {
  let count = text === "" ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function tmuxScreens(requests: Requests, own: boolean, scratch: () => string): Screens {
  // A dashboard asks for these at every move, and tmux never frees what `if` runs. So a guard decides.
  const restore = async (pane: PaneRef): Promise<void> => {
    await requests.guarded(pane, resizing(pane.id, NEW_TAB_SIZE), NOT_OURS).catch(unlessGone);
    await requests.guarded(pane, [["set", "-wu", "-t", pane.id, "@radar_fit"]]);
  };
  return {
    async peek(pane) {
      const output = await requests.guarded(pane, [
        ["display", "-p", "-t", pane.id, "#{pane_width} #{pane_height}"],
        ["capture-pane", "-p", "-t", pane.id, "-eN"],
      ]);
      const end = output.indexOf("\n");
      const [columns = 0, rows = 0] = output.slice(0, end).split(" ").map(Number);
      return { text: output.slice(end + 1, -1), size: { columns, rows } };
    },
    // Megabytes come sooner through a file than line by line through a client.
    async history(pane, lines, colourLines) {
      // tmux takes six times as long with colours. Both parts are captured before it next reads from the pane.
      const recent = colourLines ?? lines;
      const ranges = [[colourLines === undefined ? "-J" : "-eJ", "-S", `-${recent}`]];
      if (recent < lines) ranges.push(["-J", "-S", `-${lines}`, "-E", `-${recent + 1}`]);
      const parts = ranges.map((range) => {
        const buffer = uniqueName("radar-");
        return { range, buffer, file: join(scratch(), `${buffer}.paste`) };
      });
      try {
        const output = await requests.guarded(pane, [
          ["display", "-p", "-t", pane.id, "#{alternate_on} #{history_size}"],
          ...parts.map(({ buffer, range }) => ["capture-pane", "-b", buffer, "-t", pane.id, ...range]),
          ...parts.flatMap(({ buffer, file }) => [
            ["save-buffer", "-b", buffer, literal(file)],
            ["delete-buffer", "-b", buffer],
          ]),
        ]);
        const [alternate, size = 0] = output.split(" ").map(Number);
        const [end = "", before = ""] = parts.map(({ file }) => readFileSync(file, "utf8"));
        // Asked for rows from before the first, tmux gives the first.
        const start = size > recent ? before : "";
        const whole = start + end.replace(LINKS_AND_SHIFTS, "");
        // tmux 3.2 pads a joined line with cells that were never written.
        const text = whole.includes(" \n") ? whole.replace(/(?<! ) +\n/g, "\n") : whole;
        return { text: text.slice(0, -1), alternate: alternate === 1, plainLines: countLines(start) };
      } catch (error) {
        for (const { buffer } of parts) void requests.run([["delete-buffer", "-b", buffer]]).catch(() => {});
        throw error;
      } finally {
        for (const { file } of parts) rmSync(file, { force: true });
      }
    },
    async fit(pane, { columns, rows }) {
      if (!own) return;
      // Shrinking would wreck a split.
      const taken = `#{?#{&&:#{==:#{window_panes},1},${UNSEEN}},0,1}`;
      const fitting = [
        ...resizing(pane.id, ["-x", String(columns), "-y", String(rows)]),
        ["set", "-w", "-t", pane.id, "@radar_fit", `${columns}x${rows}`],
      ];
      await requests.guarded(pane, fitting, taken).catch(unlessGone);
    },
    async unfit(pane) {
      if (!own) return;
      if (pane) return restore(pane);
      const serverBirth = (await requests.birth()).trim();
      await requests.onUnseenWindows("#{@radar_fit}", (id) => restore({ serverBirth, id }));
    },
  };
}
