import { RadarError } from "../model/errors.ts";
import type { Operation } from "../protocol/views.ts";
import { noteShortage } from "../system/shortage.ts";
import { type Db, durably, type Prepared, prepareAll, recordsIn } from "./database.ts";

export interface OperationRecord extends Operation {
  agent_id: string | null;
  /** A hash of its method and arguments, to tell a repeat from another request under the same id. */
  digest: string;
  /** What was asked of another program, which settles it. */
  handoff?: object;
  /** What its caller was told. */
  reply: { result: unknown } | { error: { code: string; message: string } } | null;
}

const KEPT = 5000;
/** A Run, or an orchestrator, may look for a receipt long after a busy fleet has pushed it out of the rest. */
const KEPT_PER_AGENT = 10;

const STATEMENTS = {
  add: "INSERT INTO operations (record, agent_id, completed_at, prompt, id) VALUES (?, ?, ?, ?, ?)",
  update:
    "UPDATE operations SET record = ?, agent_id = ?, completed_at = ?, prompt = CASE WHEN ? IS NULL THEN prompt END WHERE id = ?",
  get: "SELECT record FROM operations WHERE id = ?",
  prompt: "SELECT prompt FROM operations WHERE id = ?",
  rewrite: "UPDATE operations SET prompt = ? WHERE id = ? AND prompt != ?",
  unfinished: "SELECT record FROM operations WHERE completed_at IS NULL ORDER BY sequence",
  recent: "SELECT record FROM operations WHERE ? IS NULL OR agent_id = ? ORDER BY sequence DESC LIMIT ?",
  pruneOld: "DELETE FROM operations WHERE completed_at < ?",
  pruneMany: `DELETE FROM operations WHERE sequence IN (
    SELECT sequence FROM (
      SELECT sequence, agent_id, row_number() OVER (PARTITION BY agent_id ORDER BY sequence DESC) AS age
      FROM operations WHERE +completed_at IS NOT NULL AND sequence <= (SELECT max(sequence) FROM operations) - ?
    ) AS old WHERE age > ${KEPT_PER_AGENT} OR NOT EXISTS (SELECT 1 FROM agents WHERE id = old.agent_id))`,
};

function columnsOf(record: OperationRecord): [json: string, agentId: string | null, completedAt: number | null] {
  return [JSON.stringify(record), record.agent_id, record.completed_at ? Date.parse(record.completed_at) : null];
}

export class OperationStore {
  private readonly statements: Prepared<typeof STATEMENTS>;
  /** What has happened, and found no room on the disk yet. */
  private readonly unwritten = new Map<string, OperationRecord>();

  constructor(private readonly db: Db) {
    this.statements = prepareAll(db, STATEMENTS);
  }

  /** A prompt's text is kept only until its operation completes. */
  add(record: OperationRecord, prompt: string | null): void {
    this.write("add", [...columnsOf(record), prompt, record.id]);
  }

  /** For what must be on the disk before anything acts on it. */
  update(record: OperationRecord): void {
    const columns = columnsOf(record);
    this.write("update", [...columns, columns[2], record.id]);
    this.unwritten.delete(record.id);
  }

  /** For what is so, whether or not it can be stored. With the disk full, it is held until `flush`. */
  note(record: OperationRecord): void {
    try {
      this.update(record);
    } catch (error) {
      if (!noteShortage(error)) throw error;
      this.unwritten.set(record.id, structuredClone(record));
    }
  }

  flush(): void {
    for (const record of this.unwritten.values()) this.note(record);
  }

  get(id: string): OperationRecord | undefined {
    return this.select("get", [id])[0];
  }

  prompt(id: string): string {
    return (this.statements.prompt.get([id]) as { prompt: string }).prompt;
  }

  rewritePrompt(id: string, prompt: string): void {
    this.statements.rewrite.run([prompt, id, prompt]);
  }

  /** Oldest first. */
  unfinished(): OperationRecord[] {
    return this.select("unfinished", []).filter(({ completed_at }) => completed_at === null);
  }

  /** Newest first. */
  recent(agentId: string | null, limit: number): OperationRecord[] {
    return this.select("recent", [agentId, agentId, limit]);
  }

  /** Nothing unfinished is ever pruned. */
  prune(completedBefore: number, kept = KEPT): void {
    try {
      this.statements.pruneOld.run([completedBefore]);
      this.statements.pruneMany.run([kept]);
    } catch (error) {
      if (!noteShortage(error)) throw error;
    }
  }

  private write(statement: "add" | "update", values: unknown[]): void {
    try {
      durably(this.db, () => this.statements[statement].run(values));
    } catch (error) {
      if (!noteShortage(error)) throw error;
      const message = "The disk of Radar's state folder is full, so nothing was done. Make room, and try again.";
      throw new RadarError("store_full", message);
    }
  }

  private select(statement: "get" | "unfinished" | "recent", values: unknown[]): OperationRecord[] {
    return recordsIn<OperationRecord>(this.statements[statement].all(values)).map(
      (record) => structuredClone(this.unwritten.get(record.id)) ?? record,
    );
  }
}
