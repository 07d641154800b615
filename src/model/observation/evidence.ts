import type { ScreenReading } from "../screen/types.ts";
import type { Observation, Publication } from "./observation.ts";
import type { Sight } from "./sight.ts";

/** One witness's word, for `agent explain`. */
export interface Evidence {
  source: "process" | "registry" | "status" | "transcript" | "hook" | "screen";
  says: string;
  detail: string | null;
  /** The screen or title rule that matched. */
  rule: string | null;
  at: string | null;
  decided: boolean;
}

function says({ activity, reason }: Pick<ScreenReading, "activity" | "reason">): string {
  return reason ? `${activity}: ${reason}` : (activity ?? "nothing that a rule recognises");
}

export function screenEvidence(reading: ScreenReading, at: number | null, decided: boolean): Evidence {
  const time = at === null ? null : new Date(at).toISOString();
  return { source: "screen", says: says(reading), detail: reading.detail, rule: reading.rule, at: time, decided };
}

/** Every current witness of a live agent, in order of authority. */
export function evidenceOf(
  { status, report, verdict }: Observation,
  sight: Sight | null,
  publication: Publication | null,
): Evidence[] {
  const accounts = [status, report].filter((account) => account !== null);
  const published = [
    publication?.derived,
    publication?.verdict && { state: says(publication.verdict), detail: publication.verdict.detail },
  ];
  const decided = verdict.source === "registry";
  return [
    ...published.flatMap((said): Evidence[] =>
      said ? [{ source: "registry", says: said.state, detail: said.detail, rule: null, at: null, decided }] : [],
    ),
    ...accounts.map((account) => ({
      source: account.source,
      says: says(account),
      detail: account.detail,
      rule: null,
      at: new Date(account.at).toISOString(),
      decided: verdict.source === account.source,
    })),
    ...(sight ? [screenEvidence(sight.reading, sight.since, verdict.source === "screen")] : []),
  ];
}
