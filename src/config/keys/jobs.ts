// The tree has many keys, so help groups them by what they are for.
import type { Binding } from "./binding.ts";

/** In the order of a day's work. Actions are named as in `[keys.tree]`. */
const JOBS = {
  Start: "launch launch_worktree start recover add_shell add_workspace",
  "Find what needs you": "next_urgent previous_urgent inbox next_working previous_working dismiss mute pin recap",
  "Work with an agent": "open attach watch focus choice_ request prompt interrupt rename fork hand_off",
  Read: "conversation logs history usage other_panel next_page previous_page details",
  "Review and finish": "changes land finish merge send_conflicts pull_request remove_worktree runs backlog",
  "Stop and clean up": "stop restart forget close_tab mark",
  "Change the view": "filter order pane_view finished tasks toggle_fold fold unfold clear clear_outcomes",
  Move: "down up page_down page_up first last",
  "Keep agents running": "new_harness edit_harness profiles all_harnesses enrol",
};
const OTHERS = "Radar itself";

export function byJob(bindings: readonly Binding[]): [job: string, bindings: Binding[]][] {
  const named = ({ action }: Binding): string => action.replace(/\d+$/, "");
  const groups = Object.entries(JOBS).map(([job, actions]): [string, Binding[]] => [
    job,
    actions.split(" ").flatMap((action) => bindings.filter((binding) => named(binding) === action)),
  ]);
  return [...groups, [OTHERS, bindings.filter((binding) => !groups.some(([, held]) => held.includes(binding)))]];
}
