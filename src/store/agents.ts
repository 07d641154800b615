import type { AgentRecord } from "../model/agent.ts";
import type { Censor } from "../model/censor.ts";
import type { Birth } from "../model/process.ts";
import { type Db, type Prepared, prepareAll, recordsIn } from "./database.ts";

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

const STATEMENTS = {
  save: "INSERT INTO agents (id, name, record) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name, record = excluded.record",
  remove: "DELETE FROM agents WHERE id = ?",
  removeTexts: "DELETE FROM agent_texts WHERE agent_id = ?",
  text: "SELECT text FROM agent_texts WHERE agent_id = ? AND kind = ?",
  saveText: "INSERT OR REPLACE INTO agent_texts (agent_id, kind, text) VALUES (?, ?, ?)",
  servers: "SELECT record FROM servers ORDER BY rowid",
};

/** Agents, and the servers that they were last seen in. */
export class AgentStore {
  private readonly statements: Prepared<typeof STATEMENTS>;

  constructor(
    private readonly db: Db,
    /** For an agent that may show secrets: what takes them out of its words before those are stored. */
    readonly censorOf: (id: string) => Censor | undefined = () => undefined,
  ) {
    this.statements = prepareAll(db, STATEMENTS);
  }

  load(): AgentRecord[] {
    return recordsIn(this.db.prepare("SELECT record FROM agents ORDER BY rowid").all());
  }

  save(record: AgentRecord, json: string): void {
    const censor = this.censorOf(record.id);
    const hide = (key: string, value: unknown): unknown =>
      (key === "detail" || key === "notice") && typeof value === "string" ? censor?.(value) : value;
    this.statements.save.run(record.id, record.name, censor ? JSON.stringify(record, hide) : json);
  }

  remove(id: string): void {
    // No transaction: on a full disk its failed rollback would hide the cause. A crash in between loses only the texts.
    this.statements.removeTexts.run(id);
    this.statements.remove.run(id);
  }

  text(id: string, kind: TextKind): string | null {
    const row = this.statements.text.get(id, kind);
    return row ? (JSON.parse((row as { text: string }).text) as string) : null;
  }

  /** For any text that an agent has shown, on its way out of the daemon. */
  censored(id: string | undefined, text: string): string {
    return (id === undefined ? undefined : this.censorOf(id))?.(text) ?? text;
  }

  // As JSON, because the driver cuts text at a NUL.
  saveText(id: string, kind: TextKind, text: string): void {
    this.statements.saveText.run(id, kind, JSON.stringify(this.censored(id, text)));
  }

  servers(): ServerRecord[] {
    return recordsIn(this.statements.servers.all());
  }

  saveServer(record: ServerRecord): void {
    this.db
      .prepare("INSERT OR REPLACE INTO servers (socket, record) VALUES (?, ?)")
      .run(record.socket, JSON.stringify(record));
  }
}
