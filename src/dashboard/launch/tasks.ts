// Launching agents on a task. The task is kept until each of them has taken it.
import { keyFor } from "../../config/keys/keymap.ts";
import type { RadarError } from "../../model/errors.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Delivery } from "../../protocol/views.ts";
import { andThen, ask, delay, operate, showOutcome, withNotes } from "../requests.ts";
import { isText, saved } from "../saved.ts";
import { type Dashboard, type Effect, type Step, slot, toggled } from "../state.ts";
import { isOptions, type Options } from "./options.ts";

export type LaunchParams = Params<"radar.agent.launch">;

export interface Task {
  text: string;
  host: string | undefined;
  options: Options;
  /** Its receipt, while the daemon holds it. */
  delivery?: string;
  /** The request that launches its agent, until that is answered. */
  launch?: string;
}

const TASKS = saved("task", (value): value is Task => {
  const { text, options } = (value ?? {}) as Record<string, unknown>;
  return isText(text) && isOptions(options);
});
/** The tasks that this dashboard is waiting to hear of. */
const FOLLOWED = slot<ReadonlySet<string>>("followed tasks", new Set());
const FOLLOW_MS = { first: 1000, most: 10_000 };

const following = (state: Dashboard, key: string, on: boolean): Dashboard =>
  FOLLOWED.set(state, toggled(FOLLOWED.get(state), key, on));

const isHeld = ({ delivery, launch: id }: Task): boolean => !!(delivery ?? id);

const keptWords = ({ keymap }: Dashboard): string => `${keyFor(keymap, "launch")} has the task again.`;

function giveBack(state: Dashboard, key: string): Dashboard {
  const task = TASKS.get(state, key);
  return TASKS.set(following(state, key, false), key, task && { ...task, delivery: undefined, launch: undefined });
}

function onReceipt(state: Dashboard, key: string, receipt: Delivery, waitMs: number): Step {
  const { id, status, agent, message } = receipt;
  const task = TASKS.get(state, key);
  if (!task || status === "accepted" || status === "observed")
    return [TASKS.set(following(state, key, false), key, undefined)];
  if (status === "queued") {
    const next = Math.min(FOLLOW_MS.most, waitMs * 1.5);
    const held = task.delivery === id ? state : TASKS.set(state, key, { ...task, delivery: id, launch: undefined });
    return [held, delay(waitMs, (later) => [later, askAfter(key, id, next)])];
  }
  const fate = status === "unconfirmed" ? "may not have got" : "did not get";
  const text = `${agent} ${fate} its task. ${keptWords(state)} ${message ?? ""}`.trim();
  return showOutcome(giveBack(state, key), { tone: "error", text });
}

/** Keeps the prompt that an agent was started with in some other way, as it does the task of a launch. */
export function followTask(state: Dashboard, task: Task, receipt: Delivery): Step {
  const key = `${state.now} ${receipt.id}`;
  return onReceipt(TASKS.set(following(state, key, true), key, task), key, receipt, FOLLOW_MS.first);
}

/** With the daemon away, the next form asks again. */
const onUnknown = (state: Dashboard, key: string, { code }: RadarError): Step => [
  code === "not_found" ? giveBack(state, key) : following(state, key, false),
];

const askAfter = (key: string, id: string, waitMs: number): Effect =>
  ask(
    "radar.op.get",
    { id },
    (state, { operation: { delivery } }) =>
      delivery ? onReceipt(state, key, delivery, waitMs) : [giveBack(state, key)],
    (state, error) => onUnknown(state, key, error),
  );

/** A launch goes on without the dashboard that asked for it, so its task may well have arrived. */
const askAfterLaunch = (key: string, id: string): Effect =>
  ask(
    "radar.op.get",
    { id },
    (state, { operation: { outcome } }) => {
      if (outcome === null) return [state, delay(FOLLOW_MS.first, (later) => [later, askAfterLaunch(key, id)])];
      return [state, askAfter(key, `${id}.prompt`, FOLLOW_MS.first)];
    },
    (state, error) => onUnknown(state, key, error),
  );

/** Asks what became of the tasks that were still held when an earlier dashboard closed. */
export function askAfterTasks(state: Dashboard): Step {
  const held = TASKS.all(state).filter(([key, task]) => isHeld(task) && !FOLLOWED.get(state).has(key));
  return [
    held.reduce((next, [key]) => following(next, key, true), state),
    ...held.map(([key, { delivery = "", launch: id }]) =>
      id ? askAfterLaunch(key, id) : askAfter(key, delivery, FOLLOW_MS.most),
    ),
  ];
}

/** Takes out the oldest task for this host that reached no agent, with every kind that it failed for. */
export function takeFailedTask(state: Dashboard, host: string | undefined): [Dashboard, Task] | null {
  const failed = TASKS.all(state)
    .filter(([key, task]) => !isHeld(task) && task.host === host && !FOLLOWED.get(state).has(key))
    .sort(([a], [b]) => a.localeCompare(b));
  const first = failed[0]?.[1];
  if (!first) return null;
  const same = failed.filter(([, { text }]) => text === first.text);
  const kinds = [...new Set(same.flatMap(([, { options }]) => options.kinds))];
  const rest = same.reduce((next, [key]) => TASKS.set(next, key, undefined), state);
  return [rest, { ...first, options: { ...first.options, kinds } }];
}

export function launch(
  current: Dashboard,
  params: LaunchParams,
  task?: Task,
  onLaunched = (state: Dashboard): Step => [state],
): Step {
  const key = `${current.now} ${current.serial}`;
  const requestId = `launch-${current.now}-${current.serial}`;
  const kept = task && { ...task, launch: requestId };
  return operate(kept ? TASKS.set(following(current, key, true), key, kept) : current, {
    requestId,
    doing: `Launching ${params.kind}`,
    method: "radar.agent.launch",
    params,
    done: ({ agent, notes }) => withNotes(`Launched ${agent.name}.`, notes),
    next(later, { agent, delivery }) {
      const step = andThen(onLaunched({ ...later, awaited: agent.id }), (launched) =>
        delivery ? onReceipt(launched, key, delivery, FOLLOW_MS.first) : [launched],
      );
      return [...step, ask("radar.agent.ready", { agent: agent.id })];
    },
    failed: (later, message) => (task ? [giveBack(later, key), `${keptWords(later)} ${message}`] : [later, message]),
  });
}
