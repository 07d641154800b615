import { attempt } from "../model/values.ts";
import { linesAfter, recordOf, stateOf } from "./lines.ts";

/** How far back a first read goes, and the most that a later one takes. Older lines are passed over. */
const FIRST_READ_BYTES = 1 << 20;
const MAX_READ_BYTES = 16 << 20;

/** The first record of a JSON Lines file, once it is whole. */
export function firstRecord(path: string): unknown {
  const file = stateOf(path);
  const [line] = (file && attempt(() => [linesAfter(file).next().value])) ?? [];
  return (line && recordOf(line)) ?? undefined;
}

/** Follows the end of a JSON Lines file that another program appends to. */
export class JsonTail {
  private offset: number | null = null;
  private size = 0;

  constructor(readonly path: string) {}

  /** The records added since the last call. */
  read(): unknown[] {
    const file = stateOf(this.path);
    if (!file || file.size === this.size) return [];
    if (this.offset === null || file.size < this.offset || file.size - this.offset > MAX_READ_BYTES)
      this.offset = Math.max(0, file.size - FIRST_READ_BYTES);
    const lines = attempt(() => [...linesAfter(file, this.offset ?? 0)]);
    if (!lines) return [];
    this.offset = lines.at(-1)?.end ?? this.offset;
    this.size = file.size;
    return lines.flatMap((line) => recordOf(line) ?? []);
  }
}
