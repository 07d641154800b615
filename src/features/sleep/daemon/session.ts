// Reads what a running agent holds only in memory.

import { setImmediate as yieldToOthers } from "node:timers/promises";
import { timeAt } from "../../../agents/json.ts";
import type { Kept } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import type { TrackedAgent } from "../../../daemon/observe/tracker.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, workerOf } from "../../../model/agent.ts";
import { linesBefore, recordOf, stateOf } from "../../../system/lines.ts";
import { living } from "../../../system/processes/source.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";

const LINES_AT_ONCE = 100;

async function* recordsSince(path: string | undefined, since: number, match: RegExp): AsyncGenerator<unknown> {
  const file = path === undefined ? null : stateOf(path);
  let count = 0;
  for (const line of file ? linesBefore(file) : []) {
    if (++count % LINES_AT_ONCE === 0) await yieldToOthers();
    const record = match.test(line.bytes?.toString("latin1") ?? "") && recordOf(line);
    if (!record) continue;
    if ((timeAt(record, "timestamp") || since) < since) return;
    yield record;
  }
}

export async function readSession(services: Services, { record, run, kind, server }: TrackedAgent): Promise<Kept> {
  const args = run.args ?? record.inner?.through?.args ?? record.recipe.args;
  const keep = await kind.resume?.keep?.();
  if (!keep || !run.pane) return { args, mode: null };
  const text = await server.mux.read(run.pane, "visible", undefined);
  const lines = text
    .replaceAll("\u00a0", " ")
    .trimEnd()
    .split("\n")
    .map((line) => line.trimEnd());
  const path = services.use(CONVERSATIONS).of(record)?.path;
  const since = living(services.observer.processes, workerOf(run))?.startedAt ?? 0;
  const { scheduled, ending } = record.observation;
  return keep({
    args,
    lines,
    screen: kind.screen.layout?.({ title: "", lines }) ?? null,
    model: record.model,
    counted: scheduled !== undefined && ending?.outcome === "finished",
    records: (match) => recordsSince(path, since, match),
  });
}

/** Asks the disk, where the service would answer from memory. */
export function isSaved(services: Services, record: AgentRecord): boolean {
  const { kind, env } = services.use(CONVERSATIONS).homeOf(record);
  return !!record.session && !!kindNamed(kind).transcripts?.find(record.session.id, env);
}
