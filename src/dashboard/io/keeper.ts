// Keeps what is `saved` on disk, one file for each entry, so that two dashboards never write over each other's text.
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import { ensurePrivateFolder, listFolder, peekJson, writeAtomically } from "../../system/files.ts";
import { showOutcome } from "../requests.ts";
import { SAVING_FAILED } from "../saved.ts";
import type { Io } from "./io.ts";

type Entries = Readonly<Record<string, unknown>>;

/** A crash loses at most this much typing. Any other end loses none. */
const WRITE_MS = 200;

/** FNV-1a: `node:crypto` would cost every dashboard a megabyte. */
function fileOf(key: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(key)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return `${hash.toString(16)}.json`;
}

export class Keeper {
  private written: Entries;
  private readAt: number | null | undefined;
  private timer: NodeJS.Timeout | undefined;
  private tried: Entries | undefined;

  constructor(
    private readonly folder: string,
    private readonly io: Pick<Io, "state" | "apply">,
  ) {
    this.written = io.state().saved;
  }

  /** Takes in what others have written. While nothing has changed it costs one `stat`. */
  read(): void {
    const changedAt = attempt(() => statSync(this.folder, { throwIfNoEntry: false })?.mtimeMs);
    if (changedAt === this.readAt) return;
    this.readAt = changedAt;
    const [mine, before] = [this.io.state().saved, this.written];
    const found: Record<string, unknown> = {};
    for (const name of listFolder(this.folder).filter((one) => one.endsWith(".json"))) {
      const { key, value } = (peekJson(join(this.folder, name)) ?? {}) as { key?: unknown; value?: unknown };
      if (typeof key !== "string" || value === undefined) continue;
      found[key] = JSON.stringify(value) === JSON.stringify(before[key]) ? before[key] : value;
    }
    if (differences(found, before).length === 0) return;
    this.written = found;
    const merged = { ...found };
    for (const key of differences(mine, before)) {
      if (key in mine) merged[key] = mine[key];
      else delete merged[key];
    }
    this.io.apply((state) => [{ ...state, saved: merged }]);
  }

  writeSoon(): void {
    const entries = this.io.state().saved;
    if (entries !== this.written && entries !== this.tried) this.timer ??= setTimeout(() => this.write(), WRITE_MS);
  }

  write(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const entries = this.io.state().saved;
    const failedBefore = SAVING_FAILED.get(this.io.state());
    this.tried = entries;
    try {
      for (const key of differences(entries, this.written)) {
        const path = join(this.folder, fileOf(key));
        ensurePrivateFolder(this.folder);
        if (key in entries) writeAtomically(path, JSON.stringify({ key, value: entries[key] }));
        else rmSync(path, { force: true });
      }
      this.written = entries;
      if (failedBefore) this.io.apply((state) => [SAVING_FAILED.set(state, false)]);
    } catch (error) {
      const text = `Unsent text cannot be saved, and would go with this terminal: ${messageOf(error)}`;
      if (!failedBefore) this.io.apply((state) => showOutcome(SAVING_FAILED.set(state, true), { tone: "error", text }));
    }
  }
}

const differences = (one: Entries, other: Entries): string[] =>
  Object.keys({ ...one, ...other }).filter((key) => one[key] !== other[key]);
