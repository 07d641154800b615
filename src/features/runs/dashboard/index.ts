// What Runs add to the dashboard.
import { facts } from "../../../dashboard/pages/facts.ts";
import type { Dashboard, DashboardFeature } from "../../../dashboard/state.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { AttemptView } from "../protocol.ts";
import { RUN_LOOKS } from "./run-sheet.ts";
import { openRuns, runsOf } from "./runs.ts";

const attemptOf = (state: Dashboard, { run }: Agent): AttemptView | null | undefined =>
  run && runsOf(state).find(({ id }) => id === run.id)?.attempts[run.attempt - 1];

export const RUNS: DashboardFeature = {
  actions: { runs: { run: openRuns } },
  // A turn that is `done` says nothing of the work, so the Run's own word stands beneath it at any width.
  notes(state, agent) {
    const attempt = attemptOf(state, agent);
    return attempt ? [{ text: `Run ${attempt.state}`, ink: RUN_LOOKS[attempt.state]?.[1] ?? "subtle" }] : [];
  },
  overviewEnd: {
    lines(scene) {
      const { node, state } = scene;
      if (node.kind !== "agent" || !node.agent.run) return [];
      const { name, id, role } = node.agent.run;
      return facts(scene, [["run", joined(`${name} (${id})`, role, attemptOf(state, node.agent)?.state)]]);
    },
  },
  candidates: (state, input) => (input === "run" ? runsOf(state).map(({ id }) => id) : []),
};
