// What Runs add to the dashboard.
import { facts } from "../../../dashboard/pages/facts.ts";
import type { Dashboard, DashboardFeature } from "../../../dashboard/state.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { RunState } from "../protocol.ts";
import { RUN_LOOKS } from "./run-sheet.ts";
import { openRuns } from "./runs.ts";

function attemptOf({ sections }: Dashboard, { run, host }: Agent): RunState | undefined {
  if (!run) return undefined;
  return host === "local"
    ? sections.runs?.find(({ id }) => id === run.id)?.attempts[run.attempt - 1]?.state
    : sections.remote_runs?.find(({ id }) => id === run.id)?.attempts[run.attempt - 1];
}

export const RUNS: DashboardFeature = {
  actions: { runs: { run: openRuns } },
  // A turn that is `done` says nothing of the work, so the Run's own word stands beneath it at any width.
  notes(state, agent) {
    const attempt = attemptOf(state, agent);
    return attempt ? [{ text: `Run ${attempt}`, ink: RUN_LOOKS[attempt]?.[1] ?? "subtle" }] : [];
  },
  overviewEnd: {
    lines(scene) {
      const { node, state } = scene;
      if (node.kind !== "agent" || !node.agent.run) return [];
      const { name, id, role } = node.agent.run;
      return facts(scene, [["run", joined(`${name} (${id})`, role, attemptOf(state, node.agent))]]);
    },
  },
  candidates: ({ sections: { runs = [], remote_runs = [] } }, input) =>
    input === "run" ? [...runs, ...remote_runs].map(({ id }) => id) : [],
};
