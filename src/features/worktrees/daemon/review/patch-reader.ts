// Splits the output of `git diff --raw -z --patch` as it comes, so that only one file's part is ever held.
import { StringDecoder } from "node:string_decoder";

const PART = "\ndiff --git ";
const END_OF_LIST = "\0\0";

/** From `--raw -z`. */
export function* rawEntries(fields: readonly string[]): Generator<[path: string, raw: string], undefined> {
  for (let at = 0; fields[at]?.startsWith(":"); at++) {
    const raw = fields[at] as string;
    at += raw.split(" ")[4]?.startsWith("R") ? 2 : 1;
    yield [fields[at] ?? "", raw];
  }
}

export class PatchReader {
  private readonly decoder = new StringDecoder();
  /** Null until their list has ended. */
  private files: ReturnType<typeof rawEntries> | null = null;
  /** A file that became a link comes as two parts. */
  private half: [path: string, part: string] | null = null;
  private held = "";
  /** It may be the start of a mark. */
  private tail = "";

  constructor(private readonly use: (path: string, part: string) => void) {}

  push(chunk: Buffer): void {
    let rest = this.tail + this.decoder.write(chunk);
    for (;;) {
      const at = rest.indexOf(this.files ? PART : END_OF_LIST);
      if (at < 0) break;
      const end = at + (this.files ? 1 : END_OF_LIST.length);
      this.take(rest.slice(0, end));
      rest = rest.slice(end);
    }
    this.held += rest.slice(0, -PART.length);
    this.tail = rest.slice(-PART.length);
  }

  end(): void {
    this.take(this.tail + this.decoder.end());
    if (this.half) this.use(...this.half);
  }

  private take(last: string): void {
    const { files, half } = this;
    const text = this.held + last;
    [this.held, this.half] = ["", null];
    if (!files) this.files = rawEntries(text.split("\0"));
    else if (half) this.use(half[0], half[1] + text);
    else {
      const [path, raw] = files.next().value ?? [];
      if (path === undefined) return;
      if (raw?.endsWith(" T")) this.half = [path, text];
      else this.use(path, text);
    }
  }
}
