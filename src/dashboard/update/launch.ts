import { resolve } from "node:path";
import { withoutTilde, withTilde } from "../../model/words.ts";
import { edit, field } from "../../terminal/field.ts";
import type { Input } from "../../terminal/input.ts";
import type { Step } from "../events.ts";
import { actionFor } from "../keys.ts";
import { whyOffline } from "../refusals.ts";
import { type Dashboard, type LaunchForm, launchChoices, selectedAgent } from "../state.ts";

export function openLaunchForm(state: Dashboard): Step {
  const directory = field(withTilde(selectedAgent(state)?.cwd || state.cwd, state.home));
  const overlay: LaunchForm = { kind: "launch", focus: "program", program: field(""), directory, choice: 0 };
  return [{ ...state, overlay }, { type: "listKinds" }];
}

export function onLaunchInput(state: Dashboard, form: LaunchForm, input: Input): Step {
  const changed = (change: Partial<LaunchForm>): Step => [{ ...state, overlay: { ...form, ...change } }];
  const count = Math.max(1, launchChoices(form, state.kinds).length);
  switch (input.type === "key" && actionFor(state.keymap.launch, input.name)) {
    case "submit":
      return submit(state, form);
    case "down":
      return changed({ choice: (form.choice + 1) % count });
    case "up":
      return changed({ choice: (form.choice + count - 1) % count });
    case "swap":
      return changed({ focus: form.focus === "program" ? "directory" : "program" });
    case "close":
      return [{ ...state, overlay: null }];
  }
  if (form.focus === "directory") return changed({ directory: edit(form.directory, input) });
  const program = edit(form.program, input);
  return changed({ program, choice: program.text === form.program.text ? form.choice : 0 });
}

function submit(state: Dashboard, form: LaunchForm): Step {
  const program = launchChoices(form, state.kinds)[form.choice];
  const refusal = whyOffline(state);
  if (refusal !== null || program === undefined) {
    return [{ ...state, message: { tone: "warning", text: refusal ?? "Type the name of a program to launch." } }];
  }
  const directory = resolve(state.cwd, withoutTilde(form.directory.text, state.home));
  return [
    { ...state, overlay: null, message: { tone: "info", text: `Launching ${program}…` } },
    { type: "launch", program: withoutTilde(program, state.home), directory },
  ];
}
