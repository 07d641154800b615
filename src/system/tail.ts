import { statSync } from "node:fs";
import { attempt } from "../model/values.ts";
import { LineSplitter } from "../protocol/framing.ts";
import { readRange } from "./files.ts";
import { noteShortage } from "./shortage.ts";

/** How far back a first read goes, and the most that a later one takes. Older lines are passed over. */
const FIRST_READ_BYTES = 1 << 20;
const MAX_READ_BYTES = 16 << 20;

function parse(line: Buffer | null): unknown[] {
  return attempt(() => [JSON.parse(String(line))]) ?? [];
}

/** The first record of a JSON Lines file, once it is whole. */
export function firstRecord(path: string): unknown {
  const start = attempt(() => readRange(path, 0, Math.min(statSync(path).size, FIRST_READ_BYTES)));
  const [line] = start ? new LineSplitter().push(start) : [];
  return line ? parse(line)[0] : undefined;
}

/** Follows a JSON Lines file that another program appends to. */
export class JsonTail {
  private offset: number | null = null;
  private lines = new LineSplitter();

  constructor(readonly path: string) {}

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
