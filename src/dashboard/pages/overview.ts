import { publishedOf, wantPublished } from "../../features/registry/dashboard/published.ts";
import { taskFacts } from "../../features/registry/dashboard/tasks.ts";
import type { ChannelView, RegisteredAgent } from "../../features/registry/protocol.ts";
import { choiceNumber } from "../../model/answer.ts";
import { hasEnded, shownState } from "../../model/state.ts";
import { joined, plural, stateWords, withTilde } from "../../model/words.ts";
import type { Agent, Location } from "../../protocol/views.ts";
import { span } from "../../terminal/spans.ts";
import type { Page, PageLine, PageScene } from "../state.ts";
import { descendants, parentsOf } from "../tree/nodes.ts";
import { finishedIn } from "../tree/panes.ts";
import type { NodeOf } from "../tree/types.ts";
import { BLANK, block, type Fact, facts, heading, prose, section } from "./facts.ts";
import { headLine } from "./screen.ts";

/** An assignment longer than this would bury the facts around it. */
const SHORT_ASSIGNMENT_LINES = 2;

const locationFacts = (location: Location | null): Fact[] => [["pane", location?.pane]];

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

/** The agent that started it, and those that it started. */
export function lineage({ state }: PageScene, agent: Agent): Fact[] {
  const parents = parentsOf([...state.agents.values()]);
  const workers = [...parents].flatMap(([worker, parent]) =>
    parent === agent.id ? (state.agents.get(worker) ?? []) : [],
  );
  return [
    ["parent", state.agents.get(parents.get(agent.id) ?? "")?.name],
    ["workers", workers.map(({ name, state: word }) => `${name} (${word})`).join(", ")],
  ];
}

function ofAgent(scene: PageScene, agent: Agent): PageLine[] {
  const { state, theme } = scene;
  const { registration } = agent;
  const registry = publishedOf(state, agent)?.registry;
  const lifecycle = joined(
    registration?.owner ? "managed by its owner" : agent.adopted ? "adopted" : "in Radar's server",
    registration?.enrolled && "enrolled",
    agent.retained && "retained: last observed, not current",
    agent.muted && "muted",
    agent.snoozed && "snoozed",
  );
  const story = [
    ...prose(scene, agent.detail ?? "", theme.muted),
    ...(agent.dialog?.choices ?? []).map((choice, index) => ({
      line: [span(`${choiceNumber(agent.dialog, index)}. `, theme.subtle), span(choice)],
    })),
  ];
  return [
    { line: headLine(scene, agent) },
    ...(story.length > 0 ? [BLANK, ...story] : []),
    BLANK,
    ...facts(scene, [
      ["state", stateWords(agent), theme.states[shownState(agent)].style],
      ["kind", agent.kind],
      ["lifecycle", lifecycle],
      ["unresolved", registration?.problem, theme.warning],
      ["model", agent.model],
      ["directory", withTilde(agent.cwd, state.home)],
      ["workspace", joined(agent.workspace, agent.tab !== agent.name && `tab ${agent.tab}`)],
      ...locationFacts(agent.location),
      ["pid", !hasEnded(agent.state) && agent.pid],
      ["turns", agent.turn > 0 && agent.turn],
      ["subagents", agent.subagents > 0 && agent.subagents],
      ["background", agent.background > 0 && plural(agent.background, "task")],
      ["queued", agent.queued > 0 && plural(agent.queued, "prompt")],
      ...lineage(scene, agent),
      ...state.parts.flatMap((part) => part.overview?.(scene, agent) ?? []),
    ]),
    ...(registry ? registered(scene, agent, registry) : []),
  ];
}

function ofPane(scene: PageScene, { pane, seen }: NodeOf<"pane">): Fact[] {
  const { state, clock } = scene;
  const { process, running, finished_session: session } = seen ?? {};
  const mode = process?.terminal_mode?.value;
  return [
    ["kind", finishedIn(seen) ? "a finished session" : "an ordinary pane"],
    ["state", finishedIn(seen) && "exited"],
    ["session", session && `${session.title} (${session.kind}, finished)`],
    [
      "pane now",
      running ??
        (process?.holder === "inconclusive" ? `inconclusive: ${process.reason}` : seen && `${seen.command}, idle`),
    ],
    ["running for", running && process?.started_at && clock.age(process.started_at)],
    ["terminal", running && mode && (mode === "raw" ? "taken over: raw, no echo" : "line by line")],
    ["pid", state.source.status === "current" && process?.pid],
    ["directory", seen && withTilde(seen.cwd, state.home)],
    ["workspace", joined(pane.workspace, `tab ${pane.tab}`)],
    ...locationFacts(pane.location),
  ];
}

function factsOf(scene: PageScene): Fact[] {
  const { node, state } = scene;
  const agents = [...descendants(node.children)].filter(({ kind }) => kind === "agent").length;
  switch (node.kind) {
    case "pane":
      return ofPane(scene, node);
    case "task":
      return [["kind", `a background task of ${node.agent.name}`], ...taskFacts(scene, node)];
    case "subagent":
      return [
        ["kind", `a subagent of ${node.agent.name}`],
        ["state", "working"],
      ];
    case "workspace":
      return [
        ["kind", node.handle ? "a workspace" : "a workspace that has closed"],
        ["agents", agents],
        ["directory", withTilde(node.cwd, state.home)],
        ["server", joined(node.server, node.adopted && "adopted")],
        ["handle", node.handle],
      ];
    default:
      return [
        ["kind", "a tab"],
        ["agents", agents],
        ["handle", node.kind === "tab" && node.handle],
      ];
  }
}

export const OVERVIEW: Page = {
  title: "Overview",
  wants: (state, node) => (node.kind === "agent" && node.agent.registration ? wantPublished(state, node) : []),
  lines: (scene) =>
    scene.node.kind === "agent"
      ? ofAgent(scene, scene.node.agent)
      : [heading(scene, scene.node.label), BLANK, ...facts(scene, factsOf(scene))],
};
