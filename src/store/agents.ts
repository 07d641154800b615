import type { AgentRecord } from "../model/agent.ts";
import type { Birth } from "../model/process.ts";
import type { Db } from "./database.ts";

/** Long texts, kept apart from the record that is rewritten at each change. */
export type TextKind = "answer" | "screen";

export interface ServerRecord {
  socket: string;
  name: string;
  own: boolean;
  /** Without it, tmux. */
  backend?: string;
  process: Birth | null;
}

/** Agents, and the servers that they were last seen in. */
export class AgentStore {
  /** For an agent that may show secrets: what takes them out of its words before those are stored. */
  censorOf = (_id: string): ((text: string) => string) | undefined => undefined;
  private readonly db: Db;
  private readonly upsert: { run(...values: string[]): unknown };

  constructor(db: Db) {
    this.db = db;
    this.upsert = db.prepare(
      "INSERT INTO agents (id, name, record) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name, record = excluded.record",
    );
  }

  load(): AgentRecord[] {
    return this.records("SELECT record FROM agents ORDER BY rowid");
  }

  save(record: AgentRecord, json: string): void {
    const censor = this.censorOf(record.id);
    const hide = (key: string, value: unknown): unknown =>
      key === "detail" && typeof value === "string" ? censor?.(value) : value;
    this.upsert.run(record.id, record.name, censor ? JSON.stringify(record, hide) : json);
  }

  remove(id: string): void {
    this.db.transaction(() => {
      this.db.prepare("DELETE FROM agents WHERE id = ?").run(id);
      this.db.prepare("DELETE FROM agent_texts WHERE agent_id = ?").run(id);
    })();
  }

  text(id: string, kind: TextKind): string | null {
    const row = this.db.prepare("SELECT text FROM agent_texts WHERE agent_id = ? AND kind = ?").get(id, kind);
    return row ? (JSON.parse((row as { text: string }).text) as string) : null;
  }

  // As JSON, because the driver cuts text at a NUL.
  saveText(id: string, kind: TextKind, text: string): void {
    this.db
      .prepare("INSERT OR REPLACE INTO agent_texts (agent_id, kind, text) VALUES (?, ?, ?)")
      .run(id, kind, JSON.stringify(this.censorOf(id)?.(text) ?? text));
  }

  servers(): ServerRecord[] {
    return this.records("SELECT record FROM servers ORDER BY rowid");
  }

  saveServer(record: ServerRecord): void {
    this.db
      .prepare("INSERT OR REPLACE INTO servers (socket, record) VALUES (?, ?)")
      .run(record.socket, JSON.stringify(record));
  }

  private records<T>(query: string): T[] {
    return (this.db.prepare(query).all() as { record: string }[]).map((row) => JSON.parse(row.record) as T);
  }
}
