// The text of the index: each transcript's entries, compressed in chunks of some 16 KB.

import { deflateSync, inflateSync } from "node:zlib";
import { piecesOf, tokensOf } from "../model/search.ts";
import type { Index } from "./database.ts";
import type { Match } from "./types.ts";

export type Passage = [position: number, role: Match["role"], at: number | null, text: string];

const CHUNK_LENGTH = 16_000;
/** A title has a chunk of its own, before the first entry. */
export const TITLE_POSITION = -1;

export const pack = (value: unknown): Buffer => deflateSync(JSON.stringify(value));
/** Throws for anything that `pack` did not make, which has the index rebuilt. */
export const unpack = <T>(packed: unknown): T => JSON.parse(inflateSync(packed as Buffer).toString()) as T;

export const readChunk = (index: Index, id: number): Passage[] =>
  unpack(index.value("SELECT packed FROM texts WHERE chunk = ?", id));

/** The ids of a source's chunks that end in this range of positions, in order. */
export function chunksOf(index: Index, source: number, from: number, to = Number.MAX_SAFE_INTEGER): number[] {
  const sql = "SELECT id FROM chunks WHERE source = ? AND last BETWEEN ? AND ? ORDER BY id";
  return index.json(`SELECT json_group_array(id) FROM (${sql})`, source, from, to);
}

export function removeChunks(index: Index, ids: readonly number[]): void {
  // The driver binds every number as a real one, which FTS5 does not take for a rowid.
  for (const id of ids) {
    index.run("DELETE FROM words WHERE rowid = CAST(? AS INTEGER)", id);
    index.run("DELETE FROM texts WHERE chunk = ?", id);
    index.run("DELETE FROM chunks WHERE id = ?", id);
  }
}

/** Adds to one source's text. */
export class ChunkWriter {
  private pending: Passage[] = [];
  private length = 0;
  private hasBegun = false;

  constructor(
    private readonly index: Index,
    private readonly source: number,
  ) {}

  add([position, role, at, text]: Passage): void {
    // The last chunk is written again with what is new, or frequent searches would leave many tiny ones.
    if (!this.hasBegun) this.takeBack(chunksOf(this.index, this.source, 0).slice(-1), Infinity);
    for (const piece of piecesOf(text)) {
      if (this.length >= CHUNK_LENGTH) this.flush();
      this.pending.push([position, role, at, piece]);
      this.length += piece.length;
    }
  }

  /** Returns whether that took out any text. */
  rewind(position: number): boolean {
    this.flush();
    const chunks = chunksOf(this.index, this.source, position);
    if (chunks.length > 0) this.takeBack(chunks, position);
    return chunks.length > 0;
  }

  retitle(title: string): void {
    removeChunks(this.index, chunksOf(this.index, this.source, TITLE_POSITION, TITLE_POSITION));
    if (title) this.write([[TITLE_POSITION, "title", null, title]]);
  }

  flush(): void {
    if (this.pending.length > 0) this.write(this.pending);
    [this.pending, this.length] = [[], 0];
  }

  /** Removes the last chunks. What the first of them has before the position is pending again. */
  private takeBack(chunks: readonly number[], position: number): void {
    this.hasBegun = true;
    this.pending = chunks.slice(0, 1).flatMap((id) => readChunk(this.index, id).filter(([at]) => at < position));
    this.length = this.pending.reduce((sum, [, , , text]) => sum + text.length, 0);
    removeChunks(this.index, chunks);
  }

  private write(passages: readonly Passage[]): void {
    const { index, source } = this;
    const last = passages.reduce((most, [position]) => Math.max(most, position), TITLE_POSITION);
    const id = index.run("INSERT INTO chunks (source, last) VALUES (?, ?)", source, last);
    const tokens = [...tokensOf(passages.map(([, , , text]) => text).join("\n"))].join(" ");
    index.run("INSERT INTO texts VALUES (?, ?)", id, pack(passages));
    index.run("INSERT INTO words (rowid, tokens) VALUES (CAST(? AS INTEGER), ?)", id, tokens);
  }
}
