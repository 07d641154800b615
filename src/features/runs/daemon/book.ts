// Every Run's record, and its evidence. Whoever changes a record saves it.

import { EventEmitter } from "node:events";
import { RadarError } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import { until } from "../../../system/until.ts";
import type { Attempt, Evidence, RunRecord, Session } from "../model/types.ts";

export interface Seat {
  run: RunRecord;
  attempt: Attempt;
  session: Session;
}

export class RunBook extends EventEmitter<{ changed: [run: RunRecord] }> {
  private readonly stored: Collection<RunRecord>;
  /** Apart from the records, which are all held in memory. */
  private readonly evidence: Collection<Evidence[]>;
  private readonly runs = new Map<string, RunRecord>();
  private readonly seats = new Map<string, Seat>();

  constructor(db: Db) {
    super();
    this.setMaxListeners(0);
    this.stored = new Collection(db, "runs");
    this.evidence = new Collection(db, "run-evidence");
    for (const run of this.stored.all()) this.index(run);
  }

  /** The oldest first. */
  all(): RunRecord[] {
    return [...this.runs.values()];
  }

  live(): RunRecord[] {
    return this.all().filter(({ verdict }) => verdict === null);
  }

  /** A Target's name means its latest Run. */
  find(given: string): RunRecord {
    const named = this.all().filter(({ id, target }) => id === given || target.name === given.normalize("NFC"));
    const [latest, earlier] = [named.at(-1), named.slice(0, -1).filter(({ verdict }) => verdict === null)];
    const run = this.runs.get(given) ?? (earlier.length === 0 ? latest : undefined);
    if (run) return run;
    if (latest) {
      const ids = [...earlier, latest].slice(-5).map(({ id }) => id);
      throw new RadarError("ambiguous", `An earlier Run of ${given} is still going. Give an id: ${ids.join(", ")}.`);
    }
    const known = this.all().flatMap(({ id, target }) => [id, target.name]);
    throw noSuch("Run", given, known, "radar run list");
  }

  get(id: string): RunRecord | undefined {
    return this.runs.get(id);
  }

  has({ id }: RunRecord): boolean {
    return this.runs.has(id);
  }

  seatOf(agentId: string): Seat | undefined {
    return this.seats.get(agentId);
  }

  save(run: RunRecord): void {
    this.stored.putDurably(run.id, run);
    this.index(run);
    this.emit("changed", run);
  }

  remove(run: RunRecord): void {
    this.stored.remove(run.id);
    this.runs.delete(run.id);
    for (const [agent, seat] of this.seats) if (seat.run === run) this.seats.delete(agent);
    for (const { number, rounds } of run.attempts)
      for (const round of rounds) this.evidence.remove(`${run.id}/${number}/${round.number}`);
    this.emit("changed", run);
  }

  evidenceOf({ id }: RunRecord, attempt: number, round: number): Evidence[] {
    return this.evidence.get(`${id}/${attempt}/${round}`) ?? [];
  }

  putEvidence({ id }: RunRecord, attempt: number, round: number, evidence: Evidence[]): void {
    this.evidence.put(`${id}/${attempt}/${round}`, evidence);
  }

  /** Resolves once `holds`, asked now and at each change to this Run, or on abort, or when the time is up. */
  until(run: RunRecord, holds: () => boolean, signal: AbortSignal, withinMs?: number): Promise<void> {
    return until(this, (changed = run) => changed === run && holds(), signal, withinMs);
  }

  private index(run: RunRecord): void {
    this.runs.set(run.id, run);
    for (const attempt of run.attempts)
      for (const session of attempt.sessions)
        if (session.agent) this.seats.set(session.agent, { run, attempt, session });
  }
}
