// Cline's conversations. Each is one JSON file, and a position is a message's place in it.

import { basename, dirname, resolve } from "node:path";
import { type Cursor, newCursor, type Step } from "../../model/conversation.ts";
import { listFolder, peekJson } from "../../system/files.ts";
import { changedWhileRead, stateOf } from "../../system/lines.ts";
import { type FlagSpec, flagValue } from "../arguments.ts";
import { epochAt, errorMessage, field, listAt, textAt } from "../json.ts";
import { listedFile, stampOf } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { isId, type KeyedEntry, partsText, said, titled, toolCall, toolResult } from "../transcripts.ts";
import { callIn, MESSAGES, manifestOf, partsOf, roleOf, textOf } from "./messages.ts";
import { sessionsFolder } from "./settings.ts";

function callEntry(part: unknown, at: number | null): KeyedEntry {
  const { tool, command, input } = callIn(part);
  const entry = toolCall(tool, command ?? input, textAt(part, "id"), at);
  const edited = tool === "editor" && textAt(input, "path");
  return edited ? { ...entry, edits: [edited] } : entry;
}

/** A tool that takes several commands or files has a result for each. */
function resultEntry(part: unknown, at: number | null): KeyedEntry {
  const content = field(part, "content");
  const results = listAt(content).filter((one) => field(one, "success") !== undefined);
  const texts = results.flatMap((one) => [textAt(one, "result") ?? [], textAt(one, "error") ?? []].flat());
  const failed = field(part, "is_error") || results.some((one) => field(one, "success") === false);
  return toolResult(results.length > 0 ? texts.join("\n") : partsText(content), textAt(part, "tool_use_id"), at, {
    failed,
  });
}

function entriesOf(message: unknown): KeyedEntry[] {
  const [role, at] = [roleOf(message), epochAt(message, "ts") || null];
  if (role === "error") return said("error", errorMessage(textOf(message)), at);
  if (role !== "user" && role !== "assistant") return [];
  return [
    ...said(role, textOf(message), at),
    ...partsOf(message, "tool_use").map((part) => callEntry(part, at)),
    ...partsOf(message, "tool_result").map((part) => resultEntry(part, at)),
  ];
}

function messagesIn(path: string): unknown[] {
  const whole = peekJson(path);
  if (whole === undefined) throw changedWhileRead(path);
  return listAt(whole, "messages");
}

/** The messages past the cursor, which moves with each. Null first, if those before it are no longer what was read. */
function* readOn(path: string, cursor: Cursor): Generator<[position: number, message: unknown] | null> {
  const messages = messagesIn(path);
  const markAt = (end: number): string => textAt(messages[end - 1], "id") ?? "";
  if (cursor.position > messages.length || cursor.mark !== markAt(cursor.position)) {
    Object.assign(cursor, newCursor());
    yield null;
  }
  for (let position = cursor.position; position < messages.length; position++) {
    Object.assign(cursor, { position: position + 1, mark: markAt(position + 1) });
    yield [position, messages[position]];
  }
}

const stepOf = (position: number, record: unknown): Step => ({ position, entries: entriesOf(record), record });

const filesIn = (folder: string): string[] =>
  listFolder(folder).flatMap((name) => (name.endsWith(MESSAGES) ? `${folder}/${name}` : []));

/** A subagent's file lies beside its parent's. */
function open(path: string): Conversation | null {
  if (!stateOf(path)) return null;
  const [session, name] = [basename(dirname(path)), basename(path, MESSAGES)];
  const manifest = manifestOf(dirname(dirname(path)), session);
  const isMain = name === session;
  return {
    id: isMain ? session : `${session}:${name}`,
    parent: isMain ? null : session,
    cwd: textAt(peekJson(manifest), "cwd"),
    path,
    watched: [path],
    updatedAt: () => stateOf(path)?.writtenAt ?? 0,
    version: () => stampOf([path]).version,
    beside() {
      const now = peekJson(manifest);
      const title = isMain ? textAt(now, "metadata", "title") : null;
      // Until it is given one, its title is the start of the first prompt.
      return { title: titled(title && textAt(now, "prompt")?.includes(title) ? null : title, true) };
    },
    subagents: () => (isMain ? filesIn(dirname(path)).flatMap((other) => (other !== path && open(other)) || []) : []),
    *after(cursor) {
      for (const next of readOn(path, cursor))
        yield next ? stepOf(...next) : { position: 0, entries: [], rewoundTo: 0 };
    },
    *records(cursor) {
      for (const next of readOn(path, cursor)) yield next === null ? null : next[1];
    },
    *before(end) {
      const messages = messagesIn(path).slice(0, end);
      for (let position = messages.length - 1; position >= 0; position--) yield stepOf(position, messages[position]);
    },
  };
}

export const clineTranscripts = (flags: FlagSpec): Transcripts => ({
  list(env) {
    const sessions = sessionsFolder(env);
    return listFolder(sessions).flatMap((id) => filesIn(`${sessions}/${id}`).map((path) => listedFile(path, open)));
  },
  find(id, env) {
    const [session = "", name = session] = id.split(":");
    return isId(session) && isId(name) ? open(`${sessionsFolder(env)}/${session}/${name}${MESSAGES}`) : null;
  },
  homeOf({ args, cwd }) {
    const [config, data] = ["--config", "--data-dir"].map((flag) => flagValue(flags, args, flag));
    return { ...(config && { CLINE_DIR: resolve(cwd, config) }), ...(data && { CLINE_DATA_DIR: resolve(cwd, data) }) };
  },
});
