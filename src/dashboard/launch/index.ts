// Launching, as far as it is known before the form is loaded.
import { withoutTilde } from "../../model/words.ts";
import { onDemand } from "../on-demand.ts";
import type { Dashboard, Step } from "../state.ts";
import type { LaunchPlace } from "./options.ts";
import { launch } from "./tasks.ts";

const form = onDemand("launch", () => import("./overlay.ts"));

/** Runs `[tui] launch_command` at once, or else opens the form. A worktree always has the form. */
export function launchAt(state: Dashboard, from: LaunchPlace): Step {
  const [kind, ...args] = state.config.tui.launch_command;
  if (!kind || from.worktree) return form.use(state, (later, { openLaunchForm }) => openLaunchForm(later, from));
  const { cwd, place, host } = from;
  return launch(state, { kind: host ? kind : withoutTilde(kind, state.home), args, cwd, place, host });
}
