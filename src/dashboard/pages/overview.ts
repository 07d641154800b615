import { descendants, parentsOf } from "../../client/tree/nodes.ts";
import { finishedIn } from "../../client/tree/panes.ts";
import type { NodeOf } from "../../client/tree/types.ts";
import { choiceNumber } from "../../model/answer.ts";
import { hasEnded, shownState } from "../../model/state.ts";
import { joined, plural, stateWords, withTilde } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { span } from "../../terminal/spans.ts";
import { detailInKeys } from "../advice.ts";
import type { Page, PageLine, PageScene } from "../state.ts";
import { headLine } from "../widgets/row.ts";
import { BLANK, type Fact, facts, heading, prose, TERMINAL_MODES } from "./facts.ts";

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
  const lifecycle = joined(
    registration?.owner ? "managed by its owner" : agent.adopted ? "adopted" : "in Radar's server",
    registration?.enrolled && "enrolled",
    agent.retained && "retained: last observed, not current",
    agent.muted && "muted",
    agent.snoozed && "snoozed",
  );
  const story = [
    ...prose(scene, detailInKeys(scene.state.keymap, agent) ?? "", theme.muted),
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
      ["pane", agent.location?.pane],
      ["pid", !hasEnded(agent.state) && agent.pid],
      ["turns", agent.turn > 0 && agent.turn],
      ["subagents", agent.subagents > 0 && agent.subagents],
      ["background", agent.background > 0 && plural(agent.background, "task")],
      ["queued", agent.queued > 0 && plural(agent.queued, "prompt")],
      ...lineage(scene, agent),
      ...state.features.flatMap((feature) => feature.overview?.(scene, agent) ?? []),
    ]),
  ];
}

function ofPane(scene: PageScene, { pane, seen }: NodeOf<"pane">): Fact[] {
  const { state, clock } = scene;
  const { process, running, finished_session: session } = seen ?? {};
  const mode = process?.terminal_mode?.value;
  const idle = process?.holder === "inconclusive" ? `inconclusive: ${process.reason}` : seen && `${seen.command}, idle`;
  return [
    ["kind", finishedIn(seen) ? "a finished session" : "an ordinary pane"],
    ["state", finishedIn(seen) && "exited"],
    ["session", session && `${session.title} (${session.kind}, finished)`],
    ["pane now", running ?? idle],
    ["running for", running && process?.started_at && clock.age(process.started_at)],
    ["terminal", running && mode && TERMINAL_MODES[mode]],
    ["pid", state.source.status === "current" && process?.pid],
    ["directory", seen && withTilde(seen.cwd, state.home)],
    ["workspace", joined(pane.workspace, `tab ${pane.tab}`)],
    ["pane", pane.location?.pane],
  ];
}

function factsOf(scene: PageScene): Fact[] {
  const { node, state } = scene;
  const agents = [...descendants(node.children)].filter(({ kind }) => kind === "agent").length;
  switch (node.kind) {
    case "pane":
      return ofPane(scene, node);
    case "task":
      return [["kind", `a background task of ${node.agent.name}`]];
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
  wants: (state, node) => state.features.flatMap((feature) => feature.overviewEnd?.wants?.(state, node) ?? []),
  lines: (scene) => [
    ...(scene.node.kind === "agent"
      ? ofAgent(scene, scene.node.agent)
      : [heading(scene, scene.node.label), BLANK, ...facts(scene, factsOf(scene))]),
    ...scene.state.features.flatMap((feature) => feature.overviewEnd?.lines?.(scene) ?? []),
  ],
};
