// When the clock is set back, the times that Radar holds go back with it, or they would outweigh all that follows.
import type { AgentRecord, Run } from "../agent.ts";
import type { Account } from "./account.ts";
import type { Sight } from "./sight.ts";

export function latestTime({ observation, since }: AgentRecord, run: Run): number {
  const { status, report, turnStartedAt } = observation;
  return Math.max(since, run.startedAt, run.readUntil, status?.at ?? 0, report?.at ?? 0, turnStartedAt ?? 0);
}

export function rewindRun(record: AgentRecord, run: Run, ms: number): void {
  const back = (time: number | null): number | null => time && time - ms;
  const account = (one: Account | null): Account | null =>
    one && { ...one, at: one.at - ms, subagentsEndedAt: back(one.subagentsEndedAt) };
  const { observation } = record;
  record.observation = {
    ...observation,
    status: account(observation.status),
    report: account(observation.report),
    startingUntil: back(observation.startingUntil),
    turnStartedAt: back(observation.turnStartedAt),
  };
  record.since -= ms;
  run.startedAt -= ms;
  run.readUntil = Math.max(0, run.readUntil - ms);
}

export function rewoundSight({ reading, ...times }: Sight, ms: number): Sight {
  return { reading, ...(Object.fromEntries(Object.entries(times).map(([key, at]) => [key, at - ms])) as typeof times) };
}
