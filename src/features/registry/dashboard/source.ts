import { healthOf, problemsOf } from "../../../dashboard/notices.ts";
import { BLANK, type Fact, facts, heading, prose, section } from "../../../dashboard/pages/facts.ts";
import { lineage } from "../../../dashboard/pages/overview.ts";
import { answerTo, want } from "../../../dashboard/requests.ts";
import type { Page, PageLine, PageScene, Want } from "../../../dashboard/state.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { publishedOf, wantPublished } from "./published.ts";

const explanationOf = ({ id, state, detail }: Agent): Want<"radar.agent.explain"> =>
  want("radar.agent.explain", { agent: id }, { everyMs: 2000, tag: [state, detail] });

function ofAgent(scene: PageScene, agent: Agent): PageLine[] {
  const { state, theme, clock } = scene;
  const { registry, spawn, bus_off } = publishedOf(state, agent) ?? {};
  const { evidence = [], notes = [] } = answerTo(state, explanationOf(agent)) ?? {};
  const assigned = registry?.assignment?.snapshot?.snapshot;
  const { registration } = agent;
  const witnesses = evidence.map(
    ({ source, says, detail, rule, at, decided }): Fact => [
      source,
      joined(says, detail, rule && `rule ${rule}`, at && `${clock.age(at)} ago`, decided && "decided the state"),
      decided ? theme.heading : theme.muted,
    ],
  );
  return [
    ...section(scene, "Evidence", facts(scene, witnesses)),
    ...section(
      scene,
      "Identities",
      facts(scene, [
        ["id", agent.id],
        ["session", agent.session_id],
        ["named", registry?.facts?.snapshot?.snapshot.session_name],
        ["registration", registration?.id],
        [
          "leases",
          registration &&
            `execution ${registration.execution}, assignment ${registration.assignment}, facts ${registration.facts}`,
        ],
        ["run", assigned?.run ?? registry?.registration.run],
        ["request", assigned?.request],
        ["ask", assigned?.ask],
      ]),
    ),
    ...section(
      scene,
      "Lineage",
      facts(scene, [
        ...lineage(scene, agent),
        ["owner", registration?.owner],
        ["spawned by", spawn && `${spawn.parent} (request ${spawn.request_id})`],
      ]),
    ),
    ...section(
      scene,
      "Diagnostics",
      [...notes, registration?.problem, bus_off && `task detail · bus off: ${bus_off}`].flatMap((text) =>
        prose(scene, text ?? "", theme.warning),
      ),
    ),
  ];
}

export const SOURCE: Page = {
  title: "Source",
  diagnostic: true,
  wants: (state, node) => (node.kind === "agent" ? [...wantPublished(state, node), explanationOf(node.agent)] : []),
  lines(scene) {
    const { node, state, theme } = scene;
    const { word, good } = healthOf(state);
    const name =
      "agent" in node
        ? node.agent.server
        : node.kind === "pane"
          ? node.pane.server
          : node.kind === "workspace"
            ? node.server
            : null;
    const server = state.servers.find((one) => one.name === name);
    const failures = state.outcomes.filter(({ tone }) => tone !== "info").map(({ text }) => text);
    return [
      heading(scene, node.label),
      BLANK,
      ...facts(scene, [
        ["source", word, good ? theme.muted : theme.error],
        ["failure", "cause" in state.source && state.source.cause, theme.error],
        ["server", server && joined(server.name, server.status, server.version, server.socket)],
        ["problem", server?.problem, theme.error],
        [
          "retained",
          node.kind === "agent" &&
            node.agent.retained &&
            "The agent has gone and its pane remains. These facts are the last observed.",
          theme.retained,
        ],
      ]),
      ...(node.kind === "agent" ? ofAgent(scene, node.agent) : []),
      ...section(
        scene,
        "Problems",
        [...failures, ...problemsOf(state)].flatMap((text) => prose(scene, text, theme.warning)),
      ),
    ];
  },
};
