// What the registry adds to the dashboard.
import { onAgent } from "../../../dashboard/act.ts";
import { confirmVerb, type Verb } from "../../../dashboard/actions/lifecycle.ts";
import { block, type Fact, facts, prose, section } from "../../../dashboard/pages/facts.ts";
import { operate } from "../../../dashboard/requests.ts";
import type { DashboardFeature, PageLine, PageScene } from "../../../dashboard/state.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { ChannelView, RegisteredAgent } from "../protocol.ts";
import { publishedOf, wantPublished } from "./published.ts";
import { SOURCE } from "./source.ts";
import { TASKS, taskFacts } from "./tasks.ts";

/** An assignment longer than this would bury the facts around it. */
const SHORT_ASSIGNMENT_LINES = 2;

function authority<V>(name: string, channel: ChannelView<V> | null, says: (value: V) => string): Fact {
  const said = channel?.snapshot;
  return [name, said ? joined(says(said.snapshot), said.source, said.freshness) : "unknown · never published"];
}

function registered(
  scene: PageScene,
  agent: Agent,
  { execution, assignment, facts: own, process }: RegisteredAgent,
): PageLine[] {
  const assigned = assignment?.snapshot?.snapshot;
  const session = own?.snapshot?.snapshot;
  const usage = session?.context_window;
  const text = prose(scene, assigned?.assignment ?? "");
  return [
    ...section(
      scene,
      "Authorities",
      facts(scene, [
        ["physical", joined(agent.registration?.join, agent.registration?.problem, `process ${process.verification}`)],
        authority("execution", execution, ({ activity, waiting_reason }) => joined(activity, waiting_reason)),
        authority("assignment", assignment, ({ activity }) => `${activity} (owner projection)`),
        authority("facts", own, () => ""),
      ]),
    ),
    ...section(scene, "Assigned", [
      ...facts(scene, [
        ["role", assigned?.role],
        ["definition", assigned?.definition],
        ["assigned", assigned?.assigned_started_unix_ms && `${scene.clock.age(assigned.assigned_started_unix_ms)} ago`],
        ["awaits", assigned?.awaited?.join(", ")],
      ]),
      ...(text.length > SHORT_ASSIGNMENT_LINES
        ? block(
            scene,
            "assignment",
            "assignment",
            () => text,
            prose({ ...scene, width: 1e4 }, assigned?.assignment?.slice(0, 400) ?? ""),
          )
        : text),
    ]),
    ...section(
      scene,
      "Session",
      facts(scene, [
        ["provider", session?.provider],
        ["thinking", session?.thinking],
        [
          "context",
          usage &&
            `${usage.tokens} of ${usage.window} tokens${usage.window ? ` (${Math.round((100 * usage.tokens) / usage.window)}%)` : ""}`,
        ],
      ]),
    ),
  ];
}

const ENROL: Verb = {
  verb: "Enrol",
  story: () => "Radar records how it was started, so that it can stop it and restart it in its session.",
  whyNot(_state, { name, registration }) {
    if (registration?.join !== "joined") return `${name} is not a running registered agent.`;
    if (registration.owner) return `${name} is a worker, and only its owner can restart it.`;
    return registration.enrolled ? `${name} is enrolled already.` : null;
  },
  losses: () => [],
  act: (state, { id, name }) =>
    operate(state, {
      doing: `Enrolling ${name}`,
      method: "radar.agent.enrol",
      params: { agent: id },
      done: () => `Enrolled ${name}.`,
    }),
};

export const REGISTRY: DashboardFeature = {
  actions: { enrol: onAgent((state, agent) => confirmVerb(state, [agent], ENROL)) },
  pages: [TASKS, SOURCE],
  overviewEnd: {
    wants: (state, node) => (node.kind === "agent" && node.agent.registration ? wantPublished(state, node) : []),
    lines(scene) {
      const { node, state } = scene;
      if (node.kind === "task") return facts(scene, taskFacts(scene, node));
      if (node.kind !== "agent") return [];
      const registry = publishedOf(state, node.agent)?.registry;
      return registry ? registered(scene, node.agent, registry) : [];
    },
  },
};
