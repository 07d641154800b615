import type { Operation } from "../protocol/views.ts";
import { type Db, durably } from "./database.ts";

export interface OperationRecord extends Operation {
  agent_id: string | null;
  /** A hash of its method and arguments, to tell a repeat from another request under the same id. */
  digest: string;
  /** What was asked of another program, which settles it. */
  handoff?: object;
  /** What its caller was told. */
  reply: { result: unknown } | { error: { code: string; message: string } } | null;
}

export class OperationStore {
  private readonly db: Db;

  constructor(db: Db) {
    this.db = db;
  }

  /** A prompt's text is kept only until its operation completes. */
  add(record: OperationRecord, prompt: string | null): void {
    const insert = this.db.prepare("INSERT INTO operations (id, agent_id, record, prompt) VALUES (?, ?, ?, ?)");
    durably(this.db, () => insert.run(record.id, record.agent_id, JSON.stringify(record), prompt));
  }

  update(record: OperationRecord): void {
    const completedAt = record.completed_at === null ? null : Date.parse(record.completed_at);
    const update = this.db.prepare(
      "UPDATE operations SET record = ?, agent_id = ?, completed_at = ?, prompt = CASE WHEN ? IS NULL THEN prompt END WHERE id = ?",
    );
    durably(this.db, () => update.run(JSON.stringify(record), record.agent_id, completedAt, completedAt, record.id));
  }

  get(id: string): OperationRecord | undefined {
    return this.select("WHERE id = ?", [id])[0];
  }

  prompt(id: string): string {
    return (this.db.prepare("SELECT prompt FROM operations WHERE id = ?").get(id) as { prompt: string }).prompt;
  }

  rewritePrompt(id: string, prompt: string): void {
    this.db.prepare("UPDATE operations SET prompt = ? WHERE id = ? AND prompt != ?").run(prompt, id, prompt);
  }

  /** Oldest first. */
  unfinished(): OperationRecord[] {
    return this.select("WHERE completed_at IS NULL ORDER BY sequence", []);
  }

  /** Newest first. */
  recent(agentId: string | null, limit: number): OperationRecord[] {
    return this.select("WHERE ? IS NULL OR agent_id = ? ORDER BY sequence DESC LIMIT ?", [agentId, agentId, limit]);
  }

  prune(completedBefore: number): void {
    this.db.prepare("DELETE FROM operations WHERE completed_at < ?").run(completedBefore);
  }

  private select(clause: string, values: unknown[]): OperationRecord[] {
    const rows = this.db.prepare(`SELECT record FROM operations ${clause}`).all(values) as { record: string }[];
    return rows.map((row) => JSON.parse(row.record) as OperationRecord);
  }
}
