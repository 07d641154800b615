// OpenCode's conversations, which are rows of one SQLite database. A position is a message's place in its session.

import { join, resolve } from "node:path";
import { type Cursor, newCursor, type Step } from "../../model/conversation.ts";
import { isTable, parseJson } from "../../model/values.ts";
import { MAX_LINE_BYTES } from "../../protocol/framing.ts";
import { type Query, readForeign } from "../../store/foreign.ts";
import { changedWhileRead, stateOf } from "../../system/lines.ts";
import type { Env } from "../../system/paths.ts";
import { epochAt, field, textAt } from "../json.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { titled, todosOf, unseen } from "../transcripts.ts";
import { messageSays, type Row } from "./messages.ts";
import { recordsOf } from "./records.ts";
import { type Variant, variableOf } from "./variant.ts";

interface Session {
  id: string;
  parent_id: string | null;
  directory: string;
  title: string;
  /** JSON that names the first message that `/undo` has hidden. The next prompt deletes them. */
  revert: string | null;
  time_created: number;
  time_updated: number;
  /** When its last message, or a part of that, changed. */
  written: number | null;
}

type Stored = { id: string; time_created: number; data: string | null };
type Message = { at: number; message: Row; parts: Row[] };

const BATCH = { messages: 200, bytes: 1 << 20 };
/** Its title until the model has given it one. */
const UNTITLED = /^(?:New|Child) session - \d{4}-/;

const DATA = `CASE WHEN octet_length(data) <= ${MAX_LINE_BYTES} THEN data END AS data`;
const SESSIONS = `SELECT id, parent_id, directory, title, revert, time_created, time_updated,
  (SELECT max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0)) FROM message m
    WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1) AS written FROM session`;
const SQL = {
  session: `${SESSIONS} WHERE id = ?`,
  children: `${SESSIONS} WHERE parent_id = ?`,
  ids: "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id",
  message: `SELECT id, time_created, ${DATA} FROM message WHERE id = ?`,
  parts: `SELECT id, time_created, ${DATA} FROM part WHERE message_id = ? ORDER BY id`,
  todos: "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position",
};

const versionOf = (session: Session | undefined): string =>
  session
    ? `${session.time_updated} ${session.written} ${textAt(parseJson(session.revert ?? ""), "messageID")} ${session.title}`
    : "";

const updatedAt = (session: Session | undefined): number =>
  Math.max(epochAt(session, "time_updated"), epochAt(session, "written"));

function rowOf({ id, data }: Stored): Row {
  const value = data === null ? null : parseJson(data);
  return isTable(value) ? { ...value, id } : { id, unread: data === null ? "too_long" : "damaged" };
}

/** The session and its messages' ids, as they are at one moment. Those from `shown` on are undone. */
function outline(path: string, id: string): { session: Session; ids: string[]; shown: number } {
  const [[session], rows] = readForeign(
    path,
    (query) => [query<Session>(SQL.session, id), query<Row>(SQL.ids, id)] as const,
  );
  if (!session) throw changedWhileRead(path);
  const ids = rows.map((row) => row.id);
  const undone = ids.indexOf(textAt(parseJson(session.revert ?? ""), "messageID") ?? "");
  return { session, ids, shown: undone === -1 ? ids.length : undone };
}

function batchOf(query: Query, ids: readonly string[]): (Message | null)[] {
  const batch: (Message | null)[] = [];
  let bytes = 0;
  for (const id of ids) {
    const [[stored], parts] = [query<Stored>(SQL.message, id), query<Stored>(SQL.parts, id)];
    batch.push(
      stored ? { at: epochAt(stored, "time_created"), message: rowOf(stored), parts: parts.map(rowOf) } : null,
    );
    bytes += parts.reduce((sum, { data }) => sum + (data?.length ?? 0), 0);
    if (bytes > BATCH.bytes) break;
  }
  return batch;
}

/** In batches, so that the database is never held while a caller works. They grow, as most callers want only a few. */
function* messagesOf(path: string, ids: readonly string[]): Generator<Message> {
  for (let done = 0; done < ids.length; ) {
    const wanted = ids.slice(done, done + Math.min(BATCH.messages, 8 + done));
    for (const message of readForeign(path, (query) => batchOf(query, wanted))) {
      if (!message) throw changedWhileRead(path);
      done++;
      yield message;
    }
  }
}

const isReply = ({ message }: Message): boolean => field(message, "role") === "assistant";
const isComplete = ({ message }: Message): boolean => !!field(message, "time", "completed");

function* after(path: string, id: string, cursor: Cursor): Generator<Step> {
  const { session, ids, shown } = outline(path, id);
  const markAt = (position: number): string => `${ids[position - 1] ?? ""} ${ids[shown] ?? ""}`;
  if (cursor.mark !== "" && cursor.mark !== markAt(cursor.position)) {
    Object.assign(cursor, newCursor());
    yield { position: 0, entries: [], rewoundTo: 0 };
  }
  // The cursor stays behind a reply that is still being written, and behind the prompts that wait for it.
  let settled = ids.length;
  for (const last of messagesOf(path, ids.slice(cursor.position).reverse())) {
    if (!isComplete(last)) settled--;
    if (isReply(last)) break;
  }
  let position = cursor.position;
  for (const { at, message, parts } of messagesOf(path, ids.slice(position))) {
    const isSettled = position < settled;
    const { entries, unread } = messageSays(message, parts, at, isSettled);
    if (isSettled) cursor.position = position + 1;
    cursor.mark = markAt(cursor.position);
    const fresh = position < shown ? unseen(entries, cursor.seen) : [];
    yield {
      position: position++,
      entries: fresh,
      unread: isSettled ? unread : undefined,
      record: { session, message, parts },
    };
  }
}

function* before(path: string, id: string, from = Infinity): Generator<Step> {
  const { session, ids, shown } = outline(path, id);
  let position = Math.min(from, shown);
  for (const { at, message, parts } of messagesOf(path, ids.slice(0, position).reverse())) {
    const { entries, unread } = messageSays(message, parts, at, true);
    yield { position: --position, entries: unseen(entries, []), unread, record: { session, message, parts } };
  }
}

function conversationOf(path: string, { id, parent_id: parent, directory: cwd }: Session): Conversation {
  const rows = <T>(sql: string): T[] => (stateOf(path) ? readForeign(path, (query) => query<T>(sql, id)) : []);
  const current = (): Session | undefined => rows<Session>(SQL.session)[0];
  return {
    ...{ id, parent, cwd, path, watched: [path, `${path}-wal`] },
    updatedAt: () => updatedAt(current()),
    version: () => versionOf(current()),
    beside() {
      const title = current()?.title ?? "";
      return { title: titled(UNTITLED.test(title) ? null : title, true), todos: todosOf(rows(SQL.todos), "content") };
    },
    subagents: () => rows<Session>(SQL.children).map((child) => conversationOf(path, child)),
    after: (cursor) => after(path, id, cursor),
    records: (cursor) => recordsOf(path, id, cursor),
    before: (position) => before(path, id, position),
  };
}

function sessionsIn(variant: Variant, env: Env, sql: string, ...values: string[]): [path: string, sessions: Session[]] {
  const data = join(env.XDG_DATA_HOME || join(env.HOME ?? "", ".local", "share"), variant.name);
  const path = resolve(data, env[variableOf(variant, "DB")] || `${variant.name}.db`);
  return [path, stateOf(path)?.size ? readForeign(path, (query) => query<Session>(sql, ...values)) : []];
}

export const opencodeTranscripts = (variant: Variant): Transcripts => ({
  list(env) {
    const [path, sessions] = sessionsIn(variant, env, SESSIONS);
    return sessions.map((session) => ({
      key: `${path}#${session.id}`,
      version: versionOf(session),
      updatedAt: updatedAt(session),
      open: () => conversationOf(path, session),
    }));
  },
  find(id, env) {
    const [path, [session]] = sessionsIn(variant, env, SQL.session, id);
    return session ? conversationOf(path, session) : null;
  },
});
