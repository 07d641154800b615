// Crush's conversations are rows of a SQLite database in each project's data directory, which projects.json lists.
// A position is a message's rowid.
import { join, resolve } from "node:path";
import { type Cursor, newCursor, type Step } from "../../model/conversation.ts";
import { attempt, parseJson } from "../../model/values.ts";
import { MAX_LINE_BYTES } from "../../protocol/framing.ts";
import { readForeign } from "../../store/foreign.ts";
import { peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import type { Env } from "../../system/paths.ts";
import { listAt, textAt } from "../json.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { titled, todosOf } from "../transcripts.ts";
import { isFinished, type Message, messageSays } from "./messages.ts";
import { crushData } from "./settings.ts";

export interface Database {
  path: string;
  /** Null where several projects share it: a session does not say which was its own. */
  cwd: string | null;
}

interface Session {
  id: string;
  parent: string | null;
  title: string;
  todos: string | null;
  message_count: number;
  /** In seconds. */
  written: number;
  /** Times are in seconds, so this tells apart two states of its last message. */
  last_bytes: number | null;
}

type Row = Message & { position: number; id: string };

const BATCH = 16;
const UNTITLED = /^(?:New|Untitled) Session$/;
const LAST = "FROM messages WHERE session_id = sessions.id ORDER BY rowid DESC LIMIT 1";
const SESSIONS = `SELECT id, parent_session_id AS parent, title, todos, message_count,
  max(updated_at, coalesce((SELECT updated_at ${LAST}), 0)) AS written,
  (SELECT octet_length(parts) ${LAST}) AS last_bytes FROM sessions`;
const MESSAGES = `SELECT rowid AS position, id, role, model, created_at, updated_at, is_summary_message,
  CASE WHEN octet_length(parts) <= ${MAX_LINE_BYTES} THEN parts END AS parts FROM messages WHERE session_id = ?`;
const SQL = {
  session: `${SESSIONS} WHERE id = ?`,
  children: `${SESSIONS} WHERE parent_session_id = ?`,
  since: `${SESSIONS} WHERE parent_session_id IS NULL AND updated_at >= ?`,
  after: `${MESSAGES} AND rowid > ? ORDER BY rowid LIMIT ${BATCH}`,
  before: `${MESSAGES} AND rowid < ? ORDER BY rowid DESC LIMIT ${BATCH}`,
  idAt: "SELECT id FROM messages WHERE rowid = ?",
};

function rows<T>(path: string, sql: string, ...values: unknown[]): T[] {
  return stateOf(path)?.size ? readForeign(path, (query) => query<T>(sql, ...values)) : [];
}

/** In batches, so that the database is never held while a caller works. */
function* messagesOf(path: string, sql: string, id: string, from: number): Generator<Row> {
  for (let position = from; ; ) {
    const batch = rows<Row>(path, sql, id, position);
    yield* batch;
    if (batch.length < BATCH) return;
    position = batch.at(-1)?.position ?? position;
  }
}

const stepOf = (row: Row): Step => ({ position: row.position, ...messageSays(row), record: row });

function* after(path: string, id: string, cursor: Cursor): Generator<Step> {
  // A rowid is used again once the last rows have been deleted.
  if (cursor.mark !== "" && rows<Row>(path, SQL.idAt, cursor.position)[0]?.id !== cursor.mark) {
    Object.assign(cursor, newCursor());
    yield { position: 0, entries: [], rewoundTo: 0 };
  }
  const ahead = [...messagesOf(path, SQL.after, id, cursor.position)];
  // A reply is rewritten until it is finished. One that a crash cut short is over once a prompt follows it.
  const open = ahead.findLast((row) => row.role !== "tool");
  for (const row of ahead) {
    if (row === open && !isFinished(row)) return;
    Object.assign(cursor, { position: row.position, mark: row.id });
    yield stepOf(row);
  }
}

const versionOf = (session: Session | undefined): string =>
  session ? `${session.written} ${session.message_count} ${session.last_bytes} ${session.title}` : "";

function conversationOf(database: Database, { id, parent }: Session): Conversation {
  const { path, cwd } = database;
  const current = (): Session | undefined => rows<Session>(path, SQL.session, id)[0];
  return {
    ...{ id, parent, cwd, path, watched: [path, `${path}-wal`] },
    updatedAt: () => (current()?.written ?? 0) * 1000,
    version: () => versionOf(current()),
    beside() {
      const { title = "", todos } = current() ?? {};
      const items = listAt(parseJson(todos ?? ""));
      return { title: titled(UNTITLED.test(title) ? null : title, true), todos: todosOf(items, "content") };
    },
    subagents: () => rows<Session>(path, SQL.children, id).map((child) => conversationOf(database, child)),
    after: (cursor) => after(path, id, cursor),
    *records(cursor) {
      for (const step of after(path, id, cursor)) yield step.rewoundTo === undefined ? step.record : null;
    },
    *before(position = Number.MAX_SAFE_INTEGER) {
      for (const row of messagesOf(path, SQL.before, id, position)) yield stepOf(row);
    },
  };
}

export function conversationIn(database: Database, id: string): Conversation | null {
  const [session] = rows<Session>(database.path, SQL.session, id);
  return session ? conversationOf(database, session) : null;
}

export function conversationsSince(database: Database, since: number): Conversation[] {
  const sessions = rows<Session>(database.path, SQL.since, Math.floor(since / 1000));
  return sessions.map((session) => conversationOf(database, session));
}

function databasesOf(env: Env): Database[] {
  const projects = new Map<string, string | null>();
  for (const project of listAt(peekJson(join(crushData(env), "projects.json")), "projects")) {
    const [cwd, data] = [textAt(project, "path"), textAt(project, "data_dir")];
    const path = cwd && data && resolve(cwd, data, "crush.db");
    if (path) projects.set(path, projects.has(path) ? null : cwd);
  }
  return [...projects].map(([path, cwd]) => ({ path, cwd }));
}

// One project's damaged database must not hide the others.
export const crushTranscripts: Transcripts = {
  list: (env) =>
    databasesOf(env).flatMap((database) =>
      (attempt(() => rows<Session>(database.path, SESSIONS)) ?? []).map((session) => ({
        key: `${database.path}#${session.id}`,
        version: versionOf(session),
        updatedAt: session.written * 1000,
        open: () => conversationOf(database, session),
      })),
    ),
  find(id, env) {
    for (const database of databasesOf(env)) {
      const found = attempt(() => conversationIn(database, id));
      if (found) return found;
    }
    return null;
  },
};
