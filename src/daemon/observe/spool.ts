import { type FSWatcher, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../model/errors.ts";
import { listFolder } from "../../system/files.ts";
import { noteShortage } from "../../system/shortage.ts";
import { tryWatch } from "../../system/watch.ts";
import { logFault } from "../log.ts";
import { type Drop, isBeingWritten, parseDrop } from "./drops.ts";

/** A hook killed halfway leaves its draft behind. */
const ABANDONED_MS = 20_000;

const numbersIn = (name: string): number[] => name.split(/[-.]/, 2).map(Number);

/** A hook that finds the disk full removes what it had begun. */
function readUnlessRemoved(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw error;
  }
}

/** The folder through which agents report. A drop is deleted only once it has been acted on and stored. */
export class Spool {
  private watcher: FSWatcher | null = null;
  private draining = false;

  constructor(
    private readonly folder: string,
    /** Returns false to be offered the drop again at the next drain. */
    private readonly take: (drop: Drop) => boolean,
  ) {}

  /** Takes what is there, and from then on each drop as it comes. */
  watch(): void {
    this.watcher?.close();
    this.watcher = tryWatch(this.folder, (name) => {
      if (!name?.startsWith(".")) this.drain();
    });
    this.drain();
  }

  drain(): void {
    if (this.draining) return;
    this.draining = true;
    try {
      for (const { name, drop } of this.read())
        if (!drop || this.offer(drop)) rmSync(join(this.folder, name), { force: true });
    } catch (error) {
      if (!noteShortage(error)) throw error;
    } finally {
      this.draining = false;
    }
  }

  close(): void {
    this.watcher?.close();
  }

  private offer(drop: Drop): boolean {
    try {
      return this.take(drop);
    } catch (error) {
      logFault("a report could not be applied", error);
      return !noteShortage(error);
    }
  }

  private read(): { name: string; drop: Drop | null }[] {
    const drops = listFolder(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stat = statSync(path, { throwIfNoEntry: false });
      if (!stat?.isFile()) return [];
      const content = name.startsWith(".") ? "" : readUnlessRemoved(path);
      if (!isBeingWritten(name, content)) return { name, drop: parseDrop(name, content, Math.round(stat.mtimeMs)) };
      return Math.abs(Date.now() - stat.mtimeMs) > ABANDONED_MS ? { name, drop: null } : [];
    });
    // A gap comes after all that was recorded. Within one tick of the clock, the writer's PID and count give the order.
    const rank = ({ name, drop }: (typeof drops)[number]): number[] => [
      drop?.type === "overflow" ? Number.MAX_SAFE_INTEGER : (drop?.at ?? 0),
      drop?.type === "started" ? -1 : drop?.type === "ended" ? 1 : 0,
      ...numbersIn(name),
    ];
    return drops.sort((a, b) => {
      const other = rank(b);
      const differences = rank(a).map((part, index) => part - (other[index] ?? 0));
      return differences.find(Boolean) ?? 0;
    });
  }
}
