// The reader of a conversation that is kept as JSON Lines, in one file or several. A kind says what its records mean.

import { type Cursor, newCursor, type Said, type Step, UNREADABLE } from "../model/conversation.ts";
import { attempt } from "../model/values.ts";
import { MAX_LINE_BYTES } from "../protocol/framing.ts";
import {
  changedWhileRead,
  type FileState,
  type Line,
  linesAfter,
  linesBefore,
  readChunk,
  recordOf,
  stateOf,
} from "../system/lines.ts";
import { field, textAt } from "./json.ts";
import type { Conversation, Listed } from "./kind.ts";
import { type KeyedEntry, NOTHING, said, unseen } from "./transcripts.ts";

/** What lies before one record. Each gives a position, or null if there is no such place. */
export interface Earlier {
  /** The nearest record whose line holds `needle` and which passes the test. */
  find(needle: string, isWanted: (record: unknown) => boolean): { start: number; end: number } | null;
  positionIn(isFile: (path: string) => boolean, offset: number): number | null;
}

export interface Decoded extends Said {
  entries: KeyedEntry[];
  /** This record goes on from an earlier one: the position from which all up to it was rewound. */
  rewindsTo?: ((earlier: Earlier) => number | null | undefined) | undefined;
}

export interface Format {
  decode(record: unknown): Decoded;
  /** Given the start of a line: true for one that is not worth parsing. */
  passesOver?(start: string): boolean;
}

/** `end`: the conversation has only so much of a file that it shares with another. */
export interface Part {
  path: string;
  end?: number;
}

/** A position is a file's index and an offset in it. */
const FILE_SPAN = 2 ** 40;
const START_BYTES = 200;
/** In a line that is too long to hold, counts are looked for this near its end. */
const END_BYTES = 4096;
const SAMPLES = 64;
/** A caller gets its turn after so much, though nothing in it was wanted. */
const QUIET_BYTES = 1 << 20;
/** Each search for a record that is not there reads the whole file. */
const MAX_MISSES = 3;
const TOO_LONG = `A record of over ${MAX_LINE_BYTES >> 20} MiB was passed over.`;

/** Tells one line from another that might stand in its place, without keeping its text. */
function markOf({ inode }: FileState, { bytes, start, end }: Line): string {
  let sum = 0;
  const step = Math.ceil((bytes?.length ?? 0) / SAMPLES);
  for (let at = 0; bytes && at < bytes.length; at += step) sum = (sum * 31 + (bytes[at] ?? 0)) | 0;
  return `${inode} ${end - start} ${sum}`;
}

/** One pass over a conversation's files, as they were when it began. */
class Reading {
  private readonly files: FileState[];
  private misses = 0;

  constructor(
    parts: readonly Part[],
    private readonly format: Format,
  ) {
    this.files = parts.map(({ path, end = Infinity }) => {
      const file = stateOf(path);
      if (!file) throw changedWhileRead(path);
      return { ...file, size: Math.min(file.size, end) };
    });
  }

  *after(cursor: Cursor): Generator<Step> {
    if (!this.stillHolds(cursor)) {
      Object.assign(cursor, newCursor());
      yield { position: 0, entries: [], rewoundTo: 0 };
    }
    for (const [index, file] of this.files.entries()) {
      const base = index * FILE_SPAN;
      for (const line of linesAfter(file, Math.max(0, cursor.position - base))) {
        const position = base + line.start;
        const { rewindsTo, entries, ...rest } = this.decode(line);
        const target = rewindsTo?.(this.earlier(position)) ?? Infinity;
        const rewoundTo = target <= cursor.saidAt ? target : undefined;
        const step = { ...rest, position, rewoundTo, entries: entries.length > 0 ? unseen(entries, cursor.seen) : [] };
        if (step.entries.length > 0) cursor.saidAt = position;
        cursor.position = base + line.end;
        cursor.mark = markOf(file, line);
        yield step;
      }
    }
  }

  *records(cursor: Cursor, marks: RegExp): Generator<unknown> {
    // Files that are being copied can fill in any order.
    const sizesBefore = (index: number): string[] => this.files.slice(0, index).map(({ size }) => String(size));
    if (!this.stillHolds(cursor) || `${cursor.seen}` !== `${sizesBefore(Math.floor(cursor.position / FILE_SPAN))}`) {
      Object.assign(cursor, newCursor());
      yield null;
    }
    for (const [index, file] of this.files.entries()) {
      const [base, sizes] = [index * FILE_SPAN, sizesBefore(index)];
      const moveTo = (line: Line): void => {
        cursor.seen = sizes;
        cursor.position = base + line.end;
        cursor.mark = markOf(file, line);
      };
      let passed: Line | undefined;
      for (const line of linesAfter(file, Math.max(0, cursor.position - base))) {
        passed = line;
        const text = line.bytes ?? readChunk(file, line.end - END_BYTES, END_BYTES);
        const record = marks.test(text.toString("latin1")) && (recordOf(line) ?? UNREADABLE);
        if (!record && base + line.end < cursor.position + QUIET_BYTES) continue;
        moveTo(line);
        yield record || undefined;
      }
      if (passed) moveTo(passed);
    }
  }

  *before(from: number | undefined): Generator<Step> {
    const seen: string[] = [];
    /** The last step that is part of the conversation, and the position from which all before it was rewound. */
    let [kept, rewoundFrom] = [Infinity, Infinity];
    /** What could not be read between a record and its parent. It still counts, unless something said was rewound with it. */
    let missed: Step[] | null = [];
    // The step at `from` is read again, for what it says of those before it.
    for (const [position, line] of this.linesBefore(from === undefined ? Infinity : this.endOfLineAt(from))) {
      const { rewindsTo, entries, ...rest } = this.decode(line);
      if (position >= rewoundFrom) {
        // A title outlives a rewind.
        if (rest.title) yield { position: kept, entries: [], title: rest.title };
        if (rest.unread) missed?.push({ position, entries, unread: rest.unread });
        else if (entries.length > 0) missed = null;
        continue;
      }
      yield* missed ?? [];
      missed = [];
      kept = position;
      const step = { ...rest, position, entries: unseen(entries, seen) };
      if (position !== from && (step.entries.length > 0 || step.title || step.todos || step.unread)) yield step;
      rewoundFrom = rewindsTo?.(this.earlier(position)) ?? Infinity;
    }
    yield* missed ?? [];
  }

  private decode(line: Line): Decoded & Pick<Step, "record"> {
    const { bytes } = line;
    if (!bytes) return { entries: said("note", TOO_LONG, null), unread: "too_long" };
    const start = bytes.toString("latin1", 0, START_BYTES);
    if (start.trim() === "" || this.format.passesOver?.(start)) return NOTHING;
    const record = recordOf(line);
    return record ? { ...this.format.decode(record), record } : { entries: [], unread: "damaged" };
  }

  private stillHolds({ position, mark }: Cursor): boolean {
    if (position === 0) return true;
    const [file, end] = [this.files[Math.floor(position / FILE_SPAN)], position % FILE_SPAN];
    const length = Number(mark.split(" ")[1]);
    if (!file || end > file.size || !(length <= end)) return false;
    const whole = length > MAX_LINE_BYTES + 1 ? null : readChunk(file, end - length, length);
    const bytes = whole?.at(-1) === 0x0a ? whole.subarray(0, -1) : whole;
    return markOf(file, { bytes, start: end - length, end }) === mark;
  }

  private endOfLineAt(position: number): number {
    const [file, offset] = [this.files[Math.floor(position / FILE_SPAN)], position % FILE_SPAN];
    const line: Line | undefined = file && linesAfter(file, offset).next().value;
    return position + (line ? line.end - line.start : 0);
  }

  private *linesBefore(end: number): Generator<[position: number, line: Line]> {
    for (const [index, file] of [...this.files.entries()].reverse()) {
      const base = index * FILE_SPAN;
      for (const line of linesBefore(file, Math.min(file.size, end - base))) yield [base + line.start, line];
    }
  }

  private earlier(position: number): Earlier {
    return {
      find: (needle, isWanted) => {
        if (this.misses >= MAX_MISSES) return null;
        for (const [start, line] of this.linesBefore(position))
          if (line.bytes?.includes(needle) && isWanted(recordOf(line)))
            return { start, end: start + line.end - line.start };
        this.misses++;
        return null;
      },
      positionIn: (isFile, offset) => {
        const index = this.files.findIndex(({ path }) => isFile(path));
        return index === -1 ? null : index * FILE_SPAN + offset;
      },
    };
  }
}

/** What a listing says of a conversation with these files of its own. */
export function stampOf(paths: readonly string[]): Pick<Listed, "version" | "updatedAt"> {
  const files = paths.map((path) => stateOf(path));
  const version = files.map((file) => `${file?.size}@${file?.writtenAt}`).join(" ");
  return { version, updatedAt: files.at(-1)?.writtenAt ?? 0 };
}

type Described = Pick<Conversation, "id" | "parent" | "cwd"> &
  Partial<Pick<Conversation, "beside" | "subagents" | "version">> & { alsoWatched?: string[] };

/** `parts` are oldest first, and the last is the one that is written to. */
export function linesConversation(parts: readonly Part[], format: Format, described: Described): Conversation {
  const path = parts.at(-1)?.path ?? "";
  const { alsoWatched = [], ...own } = described;
  return {
    path,
    watched: [path, ...alsoWatched],
    updatedAt: () => stateOf(path)?.writtenAt ?? 0,
    version: () => stampOf(parts.flatMap((part) => (part.end === undefined ? part.path : []))).version,
    beside: () => ({}),
    subagents: () => [],
    *after(cursor) {
      yield* new Reading(parts, format).after(cursor);
    },
    *records(cursor, marks) {
      yield* new Reading(parts, format).records(cursor, marks);
    },
    *before(position) {
      yield* new Reading(parts, format).before(position);
    },
    ...own,
  };
}

/** For a conversation that is one file. */
export function listedFile(path: string, open: (path: string) => Conversation | null): Listed {
  return { key: path, ...stampOf([path]), open: () => open(path) };
}

/** What the first, or the last, of a file's first or last `most` records to have one gives. */
export function pickFrom<T>(path: string, pick: (record: unknown) => T | null, fromEnd = false, most = 200): T | null {
  const file = stateOf(path);
  return attempt(() => {
    for (const line of file ? (fromEnd ? linesBefore : linesAfter)(file) : []) {
      const picked = pick(recordOf(line));
      if (picked !== null || --most === 0) return picked;
    }
    return null;
  });
}

/**
 * For a record in a tree, which names its parent. Null is the root, and whatever came before it was rewound. But a file
 * in which no record has a parent is only a list.
 */
export function afterParent(record: unknown, idKey: string, parentKey: string): Decoded["rewindsTo"] {
  const parent = field(record, parentKey);
  if (parent === null) return (earlier) => earlier.find(parentKey, (one) => !!textAt(one, parentKey)) && 0;
  if (typeof parent !== "string") return undefined;
  return (earlier) => earlier.find(parent, (one) => field(one, idKey) === parent)?.end;
}
