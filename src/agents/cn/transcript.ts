// Continue rewrites a session's whole file at each change. A position is an item's place in its history.
import { basename, join } from "node:path";
import { type Cursor, newCursor, type Step } from "../../model/conversation.ts";
import { RadarError } from "../../model/errors.ts";
import { attempt, parseJson } from "../../model/values.ts";
import { listFolder, readRange } from "../../system/files.ts";
import { changedWhileRead, type FileState, stateOf } from "../../system/lines.ts";
import type { Env } from "../../system/paths.ts";
import { field, listAt, textAt, unlessTooDeep } from "../json.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { isId, titled } from "../transcripts.ts";
import { isSettled, itemSays } from "./history.ts";

const MAX_BYTES = 32 << 20;
/** Its id, title and directory come before its history. */
const HEAD_BYTES = 8192;

export const cnHome = (env: Env): string => env.CONTINUE_GLOBAL_DIR || join(env.HOME ?? "", ".continue");

function inHead(path: string, key: string): string | null {
  const head = String(attempt(() => readRange(path, 0, HEAD_BYTES)) ?? "");
  return textAt([parseJson(new RegExp(`"${key}": ?("(?:[^"\\\\]|\\\\.)*")`).exec(head)?.[1] ?? "")], 0);
}

function historyOf(path: string): { items: unknown[]; writtenAt: number } {
  const state = stateOf(path);
  if (state && state.size > MAX_BYTES)
    throw new RadarError(
      "unreadable_file",
      `${path} is over 32 MiB, the most that Radar reads of such a conversation.`,
    );
  const session = state && parseJson(String(readRange(path, 0, state.size)));
  if (!state || !session) throw changedWhileRead(path);
  return { items: listAt(session, "history"), writtenAt: state.writtenAt };
}

const stepOf = (item: unknown, position: number, writtenAt: number): Step => ({
  position,
  ...itemSays(item),
  record: { item, position, writtenAt },
});

/** Enough of an item to tell that an edit or a compaction has put another in its place. */
const markOf = (item: unknown): string =>
  JSON.stringify(unlessTooDeep(field(item, "message", "content")) ?? null).slice(0, 80);

function* after(path: string, cursor: Cursor): Generator<Step> {
  const { items, writtenAt } = historyOf(path);
  if (cursor.position > 0 && cursor.mark !== markOf(items[cursor.position - 1])) {
    Object.assign(cursor, newCursor());
    yield { position: 0, entries: [], rewoundTo: 0 };
  }
  for (let position = cursor.position; position < items.length; position++) {
    const item = items[position];
    // Its calls' results are yet to be written into it.
    if (position === items.length - 1 && !isSettled(item)) return;
    Object.assign(cursor, { position: position + 1, mark: markOf(item) });
    yield stepOf(item, position, writtenAt);
  }
}

const versionOf = (state: FileState | null): string => (state ? `${state.size} ${state.writtenAt}` : "");

function conversationAt(path: string): Conversation | null {
  if (!stateOf(path)) return null;
  return {
    ...{ id: basename(path, ".json"), parent: null, cwd: inHead(path, "workspaceDirectory"), path, watched: [path] },
    updatedAt: () => stateOf(path)?.writtenAt ?? 0,
    version: () => versionOf(stateOf(path)),
    beside() {
      const title = inHead(path, "title");
      return { title: titled(title === "Untitled Session" ? null : title, true) };
    },
    subagents: () => [],
    after: (cursor) => after(path, cursor),
    *records(cursor) {
      for (const step of after(path, cursor)) yield step.rewoundTo === undefined ? step.record : null;
    },
    *before(from = Number.POSITIVE_INFINITY) {
      const { items, writtenAt } = historyOf(path);
      for (let at = Math.min(from, items.length) - 1; at >= 0; at--) yield stepOf(items[at], at, writtenAt);
    },
  };
}

export const cnTranscripts: Transcripts = {
  list(env) {
    const folder = join(cnHome(env), "sessions");
    return listFolder(folder).flatMap((name) => {
      const state = name.endsWith(".json") && name !== "sessions.json" && stateOf(`${folder}/${name}`);
      if (!state) return [];
      return {
        key: state.path,
        version: versionOf(state),
        updatedAt: state.writtenAt,
        open: () => conversationAt(state.path),
      };
    });
  },
  find: (id, env) =>
    isId(id) && id !== "sessions" ? conversationAt(join(cnHome(env), "sessions", `${id}.json`)) : null,
};
