// Reads what a running agent holds only in memory.

import type { Kept } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { recordsSince } from "../../../daemon/lifecycle/permissions.ts";
import type { TrackedAgent } from "../../../daemon/observe/tracker.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, workerOf } from "../../../model/agent.ts";
import { living } from "../../../system/processes/source.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";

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
