/** The `version` of every request envelope. */
export const ENVELOPE_VERSION = 2;

/** The revision of the `radar.*` methods. It grows when methods or keys are added. */
export const PROTOCOL = 3;

export const MAX_LINE_BYTES = 8 * 1024 * 1024;

const NEWLINE = 0x0a;

/** Cuts a byte stream into lines. A line past the limit is drained without being held, and comes out as null. */
export class LineSplitter {
  private held: Buffer[] = [];
  private heldBytes = 0;
  private readonly limit: number;

  constructor(limit = MAX_LINE_BYTES) {
    this.limit = limit;
  }

  /** The line being read is already past the limit. */
  get overflowing(): boolean {
    return this.heldBytes > this.limit;
  }

  *push(chunk: Buffer): Generator<Buffer | null> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const last = chunk.subarray(start, end);
      const tooLong = this.heldBytes + last.length > this.limit;
      const line = tooLong ? null : this.held.length === 0 ? last : Buffer.concat([...this.held, last]);
      this.held = [];
      this.heldBytes = 0;
      start = end + 1;
      yield line;
    }
    if (start === chunk.length) return;
    this.heldBytes += chunk.length - start;
    if (this.heldBytes > this.limit) this.held = [];
    else this.held.push(chunk.subarray(start));
  }
}
