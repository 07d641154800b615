import { keyFor } from "../../../config/keys/keymap.ts";
import { lossesOf } from "../../../dashboard/actions/lifecycle.ts";
import { confirm } from "../../../dashboard/overlays/confirm.ts";
import { openScrollback } from "../../../dashboard/overlays/scrollback.ts";
import { ask, operate, showMessage, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type DashboardFeature, type Step, selectedAgent } from "../../../dashboard/state.ts";
import type { Harness } from "../protocol.ts";
import { editHarness, editRaw, newHarness } from "./form.ts";
import { PROFILES, switchProfile, toggleAll } from "./profiles.ts";
import { harnessOf, ROWS } from "./rows.ts";

const LOG_LINES = 10_000;

function remove(state: Dashboard, { name, agent }: Harness): Step {
  const running = state.agents.get(agent ?? "");
  return confirm(state, {
    title: `Delete ${name}?`,
    verb: "Delete",
    story: "It is stopped, and taken out of harness.toml and its profiles.",
    losses: ["its log and its record", ...(running ? lossesOf(running) : [])],
    act: (later) =>
      operate(later, {
        doing: `Deleting ${name}`,
        method: "radar.harness.remove",
        params: { harness: agent ?? name },
        done: () => `Deleted ${name}.`,
      }),
  });
}

function openLog(state: Dashboard, agent: string): Step {
  return openScrollback(state, { agent }, (onDone, onFailed) =>
    ask(
      "radar.harness.logs",
      { harness: agent, lines: LOG_LINES },
      (later, { text }) => onDone(later, { text: text.trimEnd() || "It has printed nothing yet.", alternate: false }),
      onFailed,
    ),
  );
}

/** A form cannot write to a file that does not parse, so that goes to the editor. */
const unlessBroken = (state: Dashboard, form: () => Step): Step =>
  state.sections.harness_file?.error ? editRaw(state) : form();

export const HARNESSES: DashboardFeature = {
  ...ROWS,
  ...PROFILES,
  actions: {
    new_harness: { whyNot: whyOffline, run: (state) => unlessBroken(state, () => newHarness(state)) },
    edit_harness: {
      whyNot: whyOffline,
      run: (state) =>
        unlessBroken(state, () => {
          const harness = harnessOf(state, selectedAgent(state));
          const hint = `Select a harness, or press ${keyFor(state.keymap, "new_harness")} for a new one.`;
          return harness ? editHarness(state, harness) : showMessage(state, hint);
        }),
    },
    profiles: switchProfile,
    all_harnesses: toggleAll,
  },
  overrideAction(state, action) {
    const agent = selectedAgent(state);
    if (!agent?.harness || agent.host !== "local" || whyOffline(state)) return null;
    if (action === "logs" && state.overlays.length === 0) return openLog(state, agent.id);
    const harness = action === "forget" && state.marked.size === 0 && harnessOf(state, agent);
    return harness ? remove(state, harness) : null;
  },
  suggestions: ({ keymap }) => [[keyFor(keymap, "new_harness"), "Keep one running, or on a schedule"]],
  candidates: ({ sections: { harnesses = [], profiles = [] } }, input) =>
    (input === "harness" ? harnesses : input === "profile" ? profiles : []).map(({ name }) => name),
};
