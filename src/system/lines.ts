// Reads the lines of a file that another program appends to, in either direction, holding one line at a time.

import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { codeOf, RadarError } from "../model/errors.ts";
import { attempt } from "../model/values.ts";
import { LineSplitter, MAX_LINE_BYTES } from "../protocol/framing.ts";
import { WITHOUT_WAITING } from "./files.ts";
import { noteShortage } from "./shortage.ts";

/** A file as it was at one moment. */
export interface FileState {
  path: string;
  inode: number;
  size: number;
  writtenAt: number;
}

export interface Line {
  /** Without its line break. Null if it is too long to hold. */
  bytes: Buffer | null;
  start: number;
  /** Where the next line starts. */
  end: number;
}

/** Most searches end within a line or two, so reads start small. */
const FIRST_CHUNK_BYTES = 16 << 10;
const MAX_CHUNK_BYTES = 512 << 10;
const NEWLINE = 0x0a;

/** Null unless it is a regular file. */
export function stateOf(path: string): FileState | null {
  const stat = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return stat?.isFile() ? { path, inode: stat.ino, size: stat.size, writtenAt: stat.mtimeMs } : null;
}

export function changedWhileRead(path: string): RadarError {
  return new RadarError("unreadable_file", `${path} was deleted or replaced while it was being read. Try again.`);
}

/** The file is not kept open, so a reader can stop at any line with nothing to close. */
export function readChunk({ path, inode }: FileState, start: number, length: number, spare?: Buffer): Buffer {
  const chunk = spare?.length === length ? spare : Buffer.allocUnsafe(length);
  let file: number | undefined;
  try {
    file = openSync(path, WITHOUT_WAITING);
    if (fstatSync(file).ino === inode && readSync(file, chunk, 0, length, start) === length) return chunk;
  } catch (error) {
    noteShortage(error);
    if (codeOf(error) !== "ENOENT") throw new RadarError("unreadable_file", `Cannot read ${path} (${codeOf(error)}).`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  throw changedWhileRead(path);
}

/** The lines from `start` on. What follows the last line break comes last, if it is a whole JSON object. */
export function* linesAfter(file: FileState, start = 0): Generator<Line> {
  const splitter = new LineSplitter();
  let length = FIRST_CHUNK_BYTES;
  let chunk: Buffer | undefined;
  for (let at = start; at < file.size; length = Math.min(2 * length, MAX_CHUNK_BYTES)) {
    // Nothing is kept of a line that is too long, so one buffer serves for all the rest of it.
    chunk = readChunk(file, at, Math.min(length, file.size - at), splitter.overflowing ? chunk : undefined);
    for (const bytes of splitter.push(chunk)) {
      const end = bytes ? start + bytes.length + 1 : at + chunk.indexOf(NEWLINE) + 1;
      yield { bytes, start, end };
      start = end;
    }
    at += chunk.length;
  }
  if (start >= file.size || splitter.overflowing) return;
  const last = { bytes: readChunk(file, start, file.size - start), start, end: file.size };
  if (recordOf(last)) yield last;
}

/** The lines that start before `end`, the last first. */
export function* linesBefore(file: FileState, end = file.size): Generator<Line> {
  let held: Buffer[] = [];
  const line = (first: Buffer, start: number): Line => {
    const whole = end - start > MAX_LINE_BYTES + 1 ? null : held.length > 0 ? Buffer.concat([first, ...held]) : first;
    const found = { bytes: whole?.at(-1) === NEWLINE ? whole.subarray(0, -1) : whole, start, end };
    [held, end] = [[], start];
    return found;
  };
  for (let [at, length] = [end, FIRST_CHUNK_BYTES]; at > 0; length = Math.min(2 * length, MAX_CHUNK_BYTES)) {
    const chunk = readChunk(file, Math.max(0, at - length), Math.min(length, at));
    at -= chunk.length;
    // The byte before `end` is the line's own break.
    const breakBefore = (): number => (end - at < 2 ? -1 : chunk.lastIndexOf(NEWLINE, end - at - 2));
    for (let found = breakBefore(); found !== -1; found = breakBefore())
      yield line(chunk.subarray(found + 1, end - at), at + found + 1);
    if (at === 0) yield line(chunk.subarray(0, end), 0);
    else held = end - at > MAX_LINE_BYTES + 1 ? [] : [chunk.subarray(0, end - at), ...held];
  }
}

const decoder = new TextDecoder();

/** Null unless the line is a JSON object. */
export function recordOf({ bytes }: Line): object | null {
  const value: unknown = bytes && attempt(() => JSON.parse(decoder.decode(bytes)));
  return typeof value === "object" ? value : null;
}
