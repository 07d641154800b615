// What a person asks of one agent beyond its row: why it is in its state, and what it has shown or said.

import { type AgentRecord, workerOf } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { whyNoAnswer } from "../../model/last-answer.ts";
import { type Evidence, evidenceOf } from "../../model/observation/evidence.ts";
import type { ReadSource } from "../../mux/multiplexer.ts";
import type { Explanation } from "../../protocol/views.ts";
import type { Core } from "../core.ts";
import { iso } from "../fleet/handles.ts";
import type { Observer } from "../observe/observer.ts";
import type { Tracker } from "../observe/tracker.ts";

function notesOn({ kind, run, spec, server }: Tracker): string[] {
  const { integration, name } = kind;
  return [
    ...(server.problem ? [server.problem] : []),
    ...(spec.rules.length === 0
      ? [`Radar has no screen rules for ${name}. Add some under [[rules]] in the settings.`]
      : []),
    ...(integration && !run.hooked
      ? [`No hook has reported. "radar integration install ${name}" adds ${integration.adds}.`]
      : []),
  ];
}

export async function explain(record: AgentRecord, observer: Observer): Promise<Explanation> {
  await observer.trackerOf(record)?.lookNow();
  const tracker = observer.trackerOf(record);
  const { state, reason, detail, run, end, observation } = record;
  const process: Evidence = {
    source: "process",
    says: end
      ? "ended"
      : record.sleep && !run
        ? "asleep"
        : !run
          ? "not joined to any pane"
          : tracker?.foreground
            ? "running"
            : "not in the foreground",
    detail: run ? `pid ${workerOf(run)?.pid ?? "not known yet"}` : detail,
    rule: null,
    at: iso(run?.startedAt ?? (end ?? record.sleep?.end)?.at ?? record.since),
    decided: !run || observation.verdict.source === "process",
  };
  const evidence = [process, ...(tracker ? evidenceOf(observation, tracker.sight, tracker.publication) : [])];
  return { state, reason, detail, evidence, notes: tracker ? notesOn(tracker) : [] };
}

const lastLines = (text: string, lines: number | undefined): string =>
  lines ? text.split("\n").slice(-lines).join("\n") : text;

export async function readAgent(
  record: AgentRecord,
  { fleet, observer }: Core,
  source: ReadSource | "answer" = "recent",
  lines: number | undefined,
): Promise<{ text: string; turn: number | null }> {
  const tracker = observer.trackerOf(record);
  if (!record.run && !record.end && !record.sleep)
    throw new RadarError("unresolved", `${record.name} owns no pane, so there is nothing to read.`);
  if (source !== "answer") {
    const pane = tracker?.run.pane;
    const text = pane
      ? await tracker.server.mux.read(pane, source, lines)
      : lastLines(fleet.store.text(record.id, "screen") ?? "", lines);
    return { text: fleet.store.censored(record.id, text), turn: null };
  }
  tracker?.hear([]);
  const why = whyNoAnswer(record);
  if (why) throw new RadarError("no_answer", `${fleet.store.censored(record.id, why)} Its screen has what there is.`);
  const answer = fleet.store.text(record.id, "answer");
  if (answer !== null) return { text: lastLines(answer, lines), turn: record.answeredTurn };
  const { integration, openFeed, name } = tracker?.kind ?? {};
  const needsHooks = integration && !openFeed && !tracker?.run.hooked;
  const way = needsHooks
    ? `That takes its hooks: radar integration install ${name}`
    : "Read its screen with --source recent.";
  throw new RadarError("no_answer", `${record.name} has reported no answer. ${way}`);
}
