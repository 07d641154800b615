// Brings the index up to date, a transaction at a time. Each reads afresh how far a source has got, so any number of
// processes can take turns at it, and any can be killed.

import type { Conversation } from "../../../agents/kind.ts";
import { type Cursor, newCursor, type Step, type Title, type Unread } from "../../../model/conversation.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { taskIn } from "../../../model/prompt.ts";
import { oneLine } from "../../../model/words.ts";
import { homeKey } from "../homes.ts";
import { betterTitle, MAX_WORDS, titleOf } from "../model/work.ts";
import { ChunkWriter, chunksOf, pack, removeChunks, TITLE_POSITION, unpack } from "./chunks.ts";
import type { Index } from "./database.ts";
import type { Source, Survey } from "./survey.ts";

/** What a later reading goes on from. */
interface Bookmark {
  cursor: Cursor;
  /** By its records, and as it was last indexed. */
  title: Title | null;
  indexedTitle: string;
  /** What stands for a title: its first prompt, or else its first entry. */
  first: { position: number; text: string; at: number | null; isPrompt: boolean } | null;
  saidAt: number | null;
  unread: Record<Unread, number>;
}

const NOTHING_READ = { title: null, first: null, saidAt: null, unread: { damaged: 0, too_long: 0, unknown: 0 } };

/** Tells a transcript's failure from the index's. */
function reading<T>(key: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof RadarError) throw error;
    throw new RadarError("unreadable_file", `Cannot read ${key}: ${messageOf(error)}`);
  }
}

const askForScrub = (index: Index): unknown => index.run("INSERT OR IGNORE INTO chores VALUES ('scrub')");
export const needsScrub = (index: Index): boolean => index.value("SELECT name FROM chores") !== undefined;

/** What is deleted stays in FTS5's segments until they are merged, and in the slack of pages until they are rewritten. */
export function scrub(index: Index): void {
  // The lock is kept throughout, or another process's request for a scrub could be cleared with this one.
  index.db.exec("PRAGMA temp_store = FILE; PRAGMA locking_mode = EXCLUSIVE");
  try {
    index.db.exec("INSERT INTO words (words) VALUES ('optimize'); VACUUM; DELETE FROM chores");
  } finally {
    index.db.exec("PRAGMA locking_mode = NORMAL");
    needsScrub(index);
  }
}

function remove(index: Index, key: string): void {
  // A fork may have no copy of what it inherited. Those that begin with the same entry are looked at again.
  index.run("UPDATE sources SET version = '' WHERE began_at = (SELECT began_at FROM sources WHERE key = ?)", key);
  const source = index.value<number>("DELETE FROM sources WHERE key = ? RETURNING number", key);
  if (source === undefined) return;
  const chunks = chunksOf(index, source, TITLE_POSITION);
  removeChunks(index, chunks);
  index.run("DELETE FROM bookmarks WHERE source = ?", source);
  if (chunks.length > 0) askForScrub(index);
}

function take(index: Index, writer: ChunkWriter, mark: Bookmark, step: Step): void {
  const { position, rewoundTo, entries, title, unread } = step;
  if (rewoundTo !== undefined) {
    // From the start, the transcript may be another one, with none of the old text.
    if (writer.rewind(rewoundTo) && rewoundTo === 0) askForScrub(index);
    if (mark.first && mark.first.position >= rewoundTo) mark.first = null;
    if (position === 0) Object.assign(mark, structuredClone(NOTHING_READ));
  }
  if (title) mark.title = betterTitle({ ...title, text: oneLine(title.text, MAX_WORDS) }, mark.title);
  if (unread) mark.unread[unread]++;
  for (const { role, text, at } of entries) {
    mark.saidAt = at ?? mark.saidAt;
    // What tools print is most of a transcript, and mostly the project's own files.
    if (role === "tool_result" || unread === "too_long") continue;
    const isPrompt = role === "user";
    if (isPrompt ? !mark.first?.isPrompt : !mark.first && role !== "note")
      mark.first = { position, text: oneLine(taskIn(text), MAX_WORDS), at, isPrompt };
    writer.add([position, role, at, text]);
  }
}

/** A subagent can be read before or after its parent, and can have subagents of its own. */
function rootOf(index: Index, kind: string, { id, parent }: Conversation): string {
  if (parent === null) return `${kind} ${id}`;
  const above = index.value<string>("SELECT root FROM sources WHERE kind = ? AND id = ?", kind, parent);
  const root = above ?? `${kind} ${parent}`;
  index.run("UPDATE sources SET root = ? WHERE root = ?", root, `${kind} ${id}`);
  return root;
}

/** Returns whether it reached the end before the deadline. */
function readOn(index: Index, { listed, home }: Source, deadline: number): boolean {
  const { key, version } = listed;
  const sql = "SELECT number, version, packed FROM sources JOIN bookmarks ON source = number WHERE key = ?";
  const [row] = index.all<{ number: number; version: string; packed: unknown }>(sql, key);
  if (row?.version === version) return true;
  const conversation = reading(key, listed.open);
  if (!conversation) throw new RadarError("unreadable_file", `${key} holds no conversation that Radar can read.`);
  const source = row?.number ?? index.run("INSERT INTO sources (key) VALUES (?)", key);
  const mark: Bookmark = row
    ? unpack(row.packed)
    : { ...structuredClone(NOTHING_READ), cursor: newCursor(), indexedTitle: "" };
  const writer = new ChunkWriter(index, source);
  const [steps, began] = [conversation.after(mark.cursor), mark.cursor.position];
  let isWhole = false;
  do {
    const next = reading(key, () => steps.next());
    if (next.done) isWhole = true;
    else take(index, writer, mark, next.value);
  } while (!isWhole && (Date.now() < deadline || mark.cursor.position === began));
  writer.flush();

  const own = titleOf(betterTitle(reading(key, () => conversation.beside()).title, mark.title), null) ?? "";
  if (own !== mark.indexedTitle) writer.retitle(own);
  mark.indexedTitle = own;
  const { id, parent, cwd } = conversation;
  const { damaged, too_long, unknown } = mark.unread;
  index.run("INSERT OR REPLACE INTO bookmarks VALUES (?, ?)", source, pack(mark));
  index.run(
    `UPDATE sources SET version = ?, home = ?, kind = ?, id = ?, root = ?, is_subagent = ?, cwd = ?, title = ?,
      updated_at = ?, began_at = ?, damaged = ?, too_long = ?, unknown = ? WHERE number = ?`,
    ...[
      isWhole ? version : "",
      homeKey(home),
      home.kind,
      id,
      rootOf(index, home.kind, conversation),
      Number(parent !== null),
    ],
    ...[cwd, mark.first && (own || titleOf(null, mark.first.text)), Math.floor(mark.saidAt ?? listed.updatedAt)],
    ...[mark.first?.at ?? null, damaged, too_long, unknown, source],
  );
  return isWhole;
}

/** A transcript that was replaced under the reader gets a second try. One that fails again is left out. */
function readOrSkip(index: Index, source: Source, deadline: number, problems: string[], tries = 2): boolean {
  try {
    return readOn(index, source, deadline);
  } catch (error) {
    if (!(error instanceof RadarError)) throw error;
    remove(index, source.listed.key);
    if (tries > 1) return readOrSkip(index, source, deadline, problems, tries - 1);
    problems.push(error.message);
    return true;
  }
}

/** Works for about so long, and takes what it has done out of the survey. */
export function updateFor(index: Index, { stale, gone, problems }: Survey, durationMs: number): void {
  if (stale.length + gone.length === 0) return;
  index.transaction("IMMEDIATE", () => {
    const deadline = Date.now() + durationMs;
    do {
      const [key, source] = [gone.pop(), stale.at(-1)];
      if (key !== undefined) remove(index, key);
      else if (source && readOrSkip(index, source, deadline, problems)) stale.pop();
    } while (stale.length + gone.length > 0 && Date.now() < deadline);
  });
}
