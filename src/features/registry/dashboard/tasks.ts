import type { NodeOf } from "../../../client/tree/types.ts";
import { BLANK, block, type Fact, facts, heading, prose } from "../../../dashboard/pages/facts.ts";
import type { Page, PageLine, PageScene } from "../../../dashboard/state.ts";
import { joined, plural, withTilde } from "../../../model/words.ts";
import type { Task } from "../model/types.ts";
import { publishedOf, wantPublished } from "./published.ts";

type Listed = Pick<NodeOf<"task">, "task" | "source" | "current">;

const basisOf = ({ source, current }: Omit<Listed, "task">): string =>
  joined(
    source === "bus" ? "its publisher, on the task bus" : "tokens: the ids in the session's facts",
    !current && "last-observed",
  );

const ago = ({ clock }: PageScene, at: number | undefined): string | false =>
  at !== undefined && `${clock.age(at)} ago`;

function longFacts(scene: PageScene, { command, cwd, pid, last_output_at }: Task): Fact[] {
  return [
    ["command", command],
    ["directory", cwd && withTilde(cwd, scene.state.home)],
    ["pid", pid !== undefined && `${pid} (as published, not sampled)`],
    ["last output", ago(scene, last_output_at)],
  ];
}

/** What its publisher left out draws nothing. */
export function taskFacts(scene: PageScene, listed: Listed): Fact[] {
  const { task } = listed;
  return [
    ["id", task.id],
    ["phase", task.state],
    ["source", basisOf(listed)],
    ["started", ago(scene, task.started_at)],
    ...longFacts(scene, task),
    ["output", task.output_bytes !== undefined && plural(task.output_bytes, "byte")],
    ["exit", task.exit_code],
  ];
}

function taskLines(scene: PageScene, session: string | null, task: Task): PageLine[] {
  const { id, state, started_at, output_bytes, exit_code } = task;
  const line = joined(
    id,
    state,
    started_at !== undefined && scene.clock.age(started_at),
    output_bytes !== undefined && `${output_bytes} B`,
    exit_code !== undefined && `exit ${exit_code}`,
  );
  const more = facts(scene, longFacts(scene, task));
  return more.length > 0 ? block(scene, `task ${session} ${id}`, line, () => more) : prose(scene, `  ${line}`);
}

export const TASKS: Page = {
  title: "Tasks",
  diagnostic: true,
  wants: wantPublished,
  lines(scene) {
    const { node, state, theme } = scene;
    const title = [heading(scene, node.label), BLANK];
    if (node.kind === "task") return [...title, ...facts(scene, taskFacts(scene, node))];
    if (node.kind !== "agent") return [...title, ...prose(scene, "Only an agent has background tasks.", theme.subtle)];
    const { agent } = node;
    const published = publishedOf(state, agent);
    if (!published) return title;
    const { tasks, bus_off, registry } = published;
    const running = (phases: string[]): number => phases.filter((phase) => phase === "running").length;
    const listed = running(tasks?.tasks.map((task) => task.state) ?? []);
    const inFacts = registry?.facts?.snapshot?.snapshot.background_tasks?.map(({ phase }) => phase);
    const disagrees = inFacts && running(inFacts) !== listed && `the session's facts count ${running(inFacts)} running`;
    const counted =
      agent.background > 0
        ? `It reports ${plural(agent.background, "background command")}, and no details.`
        : "No tasks are published for it.";
    return [
      ...title,
      ...facts(scene, [["task detail", bus_off && `bus off: ${bus_off}`, theme.warning]]),
      ...(tasks
        ? facts(scene, [
            [
              "unresolved",
              tasks.tasks.length > 0
                ? `${tasks.tasks.length}, of which ${listed} running`
                : "none: it reports nothing unresolved",
            ],
            ["disagrees", disagrees, theme.warning],
            ["source", basisOf(tasks)],
          ])
        : prose(scene, counted, theme.subtle)),
      BLANK,
      ...(tasks?.tasks ?? []).flatMap((task) => taskLines(scene, agent.session_id, task)),
    ];
  },
};
