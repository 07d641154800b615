// What the Run that launched an agent says of it.

import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import type { Failure } from "../../model/briefing.ts";

async function attemptOf({ rows, call }: Services, record: AgentRecord) {
  const seat = rows.of(record).run;
  const run = seat && (await call("radar.run.get", { run: seat.id })).run;
  const attempt = run?.attempts.find(({ number }) => number === seat?.attempt);
  return run && attempt ? { run, attempt } : null;
}

/** The id of the Run that is driving it. */
export async function liveRunOf(services: Services, record: AgentRecord): Promise<string | null> {
  const found = await attemptOf(services, record);
  return found && !found.run.ended_at ? found.run.id : null;
}

export async function failedChecksOf(services: Services, record: AgentRecord): Promise<Failure[]> {
  const found = await attemptOf(services, record);
  const round = found?.attempt.rounds.findLast(({ results }) => results.length > 0);
  return (round?.results ?? [])
    .filter(({ outcome }) => outcome !== "passed")
    .map(({ name, outcome }) => {
      const command = found?.run.checks.find((check) => check.name === name)?.command ?? name;
      const output = round?.evidence?.find((evidence) => evidence.name === name)?.output ?? "";
      return { what: `Check of Run ${found?.run.name} (${outcome.replaceAll("_", " ")}): ${command}`, output };
    });
}
