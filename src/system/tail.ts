import { closeSync, openSync, readSync, statSync } from "node:fs";
import { LineSplitter } from "../protocol/framing.ts";
import { WITHOUT_WAITING } from "./files.ts";
import { noteShortage } from "./shortage.ts";

/** How far back a first read goes, and the most that a later one takes. Older lines are passed over. */
const FIRST_READ_BYTES = 1 << 20;
const MAX_READ_BYTES = 16 << 20;

function readRange(path: string, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const fd = openSync(path, WITHOUT_WAITING);
  try {
    return buffer.subarray(0, readSync(fd, buffer, 0, length, start));
  } finally {
    closeSync(fd);
  }
}

function parse(line: Buffer | null): unknown[] {
  try {
    return [JSON.parse(String(line))];
  } catch {
    return [];
  }
}

/** The first record of a JSON Lines file, once it is whole. */
export function firstRecord(path: string): unknown {
  try {
    const [line] = new LineSplitter().push(readRange(path, 0, Math.min(statSync(path).size, FIRST_READ_BYTES)));
    return line ? parse(line)[0] : undefined;
  } catch {
    return undefined;
  }
}

/** Follows a JSON Lines file that another program appends to. */
export class JsonTail {
  readonly path: string;
  private offset: number | null = null;
  private lines = new LineSplitter();

  constructor(path: string) {
    this.path = path;
  }

  /** The records added since the last call. */
  read(): unknown[] {
    try {
      const size = statSync(this.path, { throwIfNoEntry: false })?.size;
      if (size === undefined || size === this.offset) return [];
      if (this.offset === null || size < this.offset || size - this.offset > MAX_READ_BYTES) {
        this.offset = Math.max(0, size - FIRST_READ_BYTES);
        this.lines = new LineSplitter();
      }
      const chunk = readRange(this.path, this.offset, size - this.offset);
      this.offset += chunk.length;
      return [...this.lines.push(chunk)].flatMap(parse);
    } catch (error) {
      noteShortage(error);
      return [];
    }
  }
}
