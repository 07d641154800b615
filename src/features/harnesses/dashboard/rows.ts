// What a harness adds to its agent's row and Overview.

import { keyFor } from "../../../config/keys/keymap.ts";
import type { Dashboard, DashboardFeature, Message, Note } from "../../../dashboard/state.ts";
import type { Ink } from "../../../dashboard/style/theme.ts";
import { hasEnded } from "../../../model/state.ts";
import {
  isSilent,
  type ShownSupervision,
  SUPERVISION_MARKS,
  type Supervision,
  shownSupervision,
} from "../../../model/supervision.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { Harness } from "../protocol.ts";
import { fileProblem, lastExitWords, timing, UNSTARTED } from "../words.ts";

const INKS: Record<ShownSupervision, Ink> = {
  scheduled: "muted",
  running: "done",
  degraded: "warning",
  starting: "waiting",
  restarting: "waiting",
  stopping: "waiting",
  stopped: "subtle",
  failed: "error",
};

const indexes = new WeakMap<readonly Harness[], Map<string | null, Harness>>();

export function harnessOf({ sections: { harnesses } }: Dashboard, agent: Agent | undefined): Harness | undefined {
  if (!agent?.supervision || !harnesses) return undefined;
  const index = indexes.get(harnesses) ?? new Map(harnesses.map((harness) => [harness.agent, harness]));
  indexes.set(harnesses, index);
  return index.get(agent.id);
}

function notes(state: Dashboard, agent: Agent): Note[] {
  const harness = harnessOf(state, agent);
  if (!harness) return [];
  const { summary, model, backend, problem, flapping, warnings, outdated } = harness;
  const logs = `${keyFor(state.keymap, "logs")} logs`;
  const exit = lastExitWords(harness);
  const facts = joined(model, backend, exit, agent.pid !== null && `pid ${agent.pid}`);
  const lines: (Note | false)[] = [
    // Otherwise it is the agent's own detail, which the row has already.
    !!problem && (agent.reason === "stopped" || problem !== agent.detail) && { text: problem, ink: "error" },
    flapping && { text: (clock) => joined(exit, timing(harness, clock.nowBefore(null), clock), logs), ink: "warning" },
    harness.state === "failed" && !problem && !harness.failure && { text: joined(exit, "gave up", logs), ink: "error" },
    { text: "", ink: "subtle", parts: [summary, facts].map((text) => ({ text, ink: "subtle" })) },
    outdated && { text: `edited: ${keyFor(state.keymap, "restart")} applies it`, ink: "warning" },
    warnings[0] !== undefined && { text: warnings[0], ink: "warning" },
  ];
  return lines.filter((line) => line !== false);
}

function notices({ sections: { harness_file: file, harnesses = [] } }: Dashboard): Message[] {
  const broken = file && fileProblem({ ...file, path: "harness.toml" });
  const rowless = harnesses.filter(({ agent }) => agent === null);
  return [
    ...(broken ? [broken] : []),
    ...rowless.slice(0, 2).map(({ name, problem }) => `Harness ${name}: ${problem}`),
  ].map((text) => ({ tone: "warning", text }));
}

export const ROWS: DashboardFeature = {
  notes,
  notices,
  whyCannotStart: (state, agent) => harnessOf(state, agent)?.problem,
  stateLabel(_state, agent) {
    if (!agent.supervision) return null;
    const word = shownSupervision(agent.supervision as Supervision, agent.failure, agent.harness?.scheduled);
    const replacesState = hasEnded(agent.state) || isSilent(agent);
    return { mark: SUPERVISION_MARKS[word], text: word, ink: INKS[word], replacesState };
  },
  facts(state, agent) {
    const harness = harnessOf(state, agent);
    if (!harness) return [];
    const facts: (Note | false)[] = [
      harness.restarts > 0 && { text: `↻${harness.restarts}`, ink: "subtle" },
      !harness.flapping && { text: (clock) => timing(harness, clock.nowBefore(null), clock) ?? "", ink: "subtle" },
    ];
    return facts.filter((fact) => fact !== false);
  },
  overview({ state, clock }, agent) {
    const harness = harnessOf(state, agent);
    if (!harness) return [];
    const { description, schedule, profiles, problem, warnings, restarts } = harness;
    const unstarted = state.sections.harness_file?.warnings.includes(UNSTARTED);
    const word = shownSupervision(harness.state, harness.failure, agent.harness?.scheduled);
    return [
      ["harness", joined(word, `↻${restarts}`, timing(harness, state.now, clock), lastExitWords(harness))],
      ["about", description],
      ["runs", harness.summary],
      ["schedule", schedule && joined(schedule, !!unstarted && UNSTARTED)],
      ["profiles", profiles.join(", ")],
      ["problem", problem],
      ["warnings", warnings.join(" ")],
    ];
  },
};
