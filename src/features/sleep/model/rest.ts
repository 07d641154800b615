// Whether every witness agrees that an agent is at rest, with nothing that its process would take with it.
import type { AgentRecord } from "../../../model/agent.ts";
import { momentOf } from "../../../model/gate.ts";
import type { ScreenReading } from "../../../model/screen/types.ts";
import { listing, plural, stateWords } from "../../../model/words.ts";

export interface RestFacts {
  record: AgentRecord;
  reading: ScreenReading | null;
  queued: number;
  /** A terminal shows it, whether or not that has the focus. */
  attached: boolean;
  /** Its workers that are awake. */
  workers: string[];
}

export const isAtRest = ({ state, reason }: AgentRecord): boolean =>
  state === "idle" || state === "done" || reason === "budget";

/** Each completes "it cannot sleep, because…". */
export function objections({ record, reading, queued, attached, workers }: RestFacts): string[] {
  const { observation, run, recipe, inner } = record;
  const { status, report } = observation;
  const { working, mayAsk } = momentOf({ record, reading, takesPrompts: true }, false);
  const subagents = Math.max(status?.subagents.length ?? 0, report?.subagents.length ?? 0);
  const background = Math.max(observation.background, reading?.background ?? 0);
  const unrest = (): string | false => {
    if (!isAtRest(record)) return `it is ${stateWords(record)}`;
    if (working || (mayAsk && subagents === 0)) return "it may still be busy";
    if (reading?.draft == null || reading.activity === null) return "it shows no input box";
    return reading.draft !== "" && "it has an unsent draft in its input box";
  };
  return [
    unrest(),
    queued > 0 && `it has ${plural(queued, "queued prompt")}`,
    workers.length > 0 && `it has workers that are awake (${listing(workers)})`,
    subagents > 0 && `it has ${plural(subagents, "subagent")} running`,
    background > 0 && `it has ${plural(background, "background job")} running`,
    !!observation.scheduled && `it has scheduled ${plural(observation.scheduled, "prompt")} for itself`,
    attached && "a person is attached to it",
    !!run?.delegate && "its conversation runs in a background process, which would stay",
    !!inner && !inner.through && `it runs inside ${recipe.kind}, which would end with it`,
  ].flatMap((objection) => objection || []);
}
