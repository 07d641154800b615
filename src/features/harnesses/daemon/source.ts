import { messageOf } from "../../../model/errors.ts";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { Paths } from "../../../system/paths.ts";
import { harnessFile, readPlain } from "../config/file.ts";
import { BrokenFile, parseHarnesses } from "../config/parse.ts";
import { HARNESS_KINDS } from "../kinds.ts";
import type { Declarations } from "../model/entries.ts";
import type { HarnessFile } from "../protocol.ts";

/** The declarations in force. The last good text is stored, so that a typo and a restart together stop nothing. */
export class Source {
  readonly path: string;
  declarations: Declarations;
  error: HarnessFile["error"] = null;
  /** The fault was not in its text, so it may pass with no save. */
  worthRetrying = false;
  private text: string;
  private readonly memory: Collection<string>;

  constructor(paths: Paths, db: Db) {
    this.path = harnessFile(paths);
    this.memory = new Collection(db, "harness-file");
    this.text = this.memory.get("text") ?? "";
    this.declarations = parseHarnesses(this.text, HARNESS_KINDS);
    this.read();
  }

  /** Returns whether anything is different. */
  read(): boolean {
    const before = [this.text, this.error?.message];
    try {
      const text = readPlain(this.path) ?? "";
      Object.assign(this, { error: null, worthRetrying: false });
      if (text !== this.text) {
        const declarations = parseHarnesses(text, HARNESS_KINDS);
        this.memory.put("text", text);
        Object.assign(this, { declarations, text });
      }
    } catch (error) {
      this.worthRetrying = !(error instanceof BrokenFile);
      this.error = { line: error instanceof BrokenFile ? error.line : null, message: messageOf(error) };
    }
    return this.text !== before[0] || this.error?.message !== before[1];
  }
}
