// A session's messages without their text, which is most of the database. Of the parts, only `step-finish` is read.

import { type Cursor, newCursor } from "../../model/conversation.ts";
import { readForeign } from "../../store/foreign.ts";
import { field } from "../json.ts";

type Stored = [id: string, message: unknown, parts: unknown[]];

const BATCH = 500;
/** A user's message can hold whole diffs. */
const MAX_MESSAGE_BYTES = 1 << 20;
const MESSAGES = `SELECT (SELECT time_created FROM session WHERE id = ?1) AS time_created,
  json_group_array(json_array(id, json(message), json(parts))) AS rows FROM (
    SELECT id, CASE WHEN octet_length(data) < ${MAX_MESSAGE_BYTES} AND json_valid(data) THEN data END AS message,
      (SELECT json_group_array(json(data)) FROM part WHERE message_id = m.id
        AND CASE WHEN octet_length(data) < 1000 THEN instr(data, '"step-finish"') AND json_valid(data) END) AS parts
    FROM message m WHERE session_id = ?1 ORDER BY time_created, id LIMIT ${BATCH} OFFSET ?2)`;

/** The cursor stays at the last reply, which may still be written to. Its mark is that reply's id. */
export function* recordsOf(path: string, id: string, cursor: Cursor): Generator<unknown> {
  for (let [offset, isFirst] = [cursor.position, true]; ; offset += BATCH, isFirst = false) {
    const [found] = readForeign(path, (query) => query<{ time_created: number; rows: string }>(MESSAGES, id, offset));
    const rows = JSON.parse(found?.rows ?? "[]") as Stored[];
    if (isFirst && cursor.mark !== "" && rows[0]?.[0] !== cursor.mark) {
      yield null;
      return yield* recordsOf(path, id, Object.assign(cursor, newCursor()));
    }
    for (const [index, [mark, message, parts]] of rows.entries()) {
      if (field(message, "role") === "assistant") Object.assign(cursor, { position: offset + index, mark });
      yield { session: { time_created: found?.time_created }, message, parts };
    }
    if (rows.length < BATCH) return;
  }
}
