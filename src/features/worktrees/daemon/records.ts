import { EventEmitter } from "node:events";
import { Collection } from "../../../store/collection.ts";
import type { Db } from "../../../store/database.ts";
import type { WorktreeRecord } from "../model/types.ts";

/** The worktrees that Radar made. It deletes no folder that is not among them. */
export class WorktreeRecords extends EventEmitter<{ changed: [path: string] }> {
  private readonly stored: Collection<WorktreeRecord>;
  private readonly byPath: Map<string, WorktreeRecord>;

  constructor(db: Db) {
    super();
    this.stored = new Collection(db, "worktrees");
    this.byPath = new Map(this.stored.all().map((record) => [record.path, record]));
  }

  all(): WorktreeRecord[] {
    return [...this.byPath.values()];
  }

  at(path: string): WorktreeRecord | undefined {
    return this.byPath.get(path);
  }

  /** By its path alone, so that it answers for a folder that was deleted. */
  around(directory: string): WorktreeRecord | undefined {
    return this.all().find(({ path }) => directory === path || directory.startsWith(`${path}/`));
  }

  put(record: WorktreeRecord): void {
    this.stored.putDurably(record.path, record);
    this.byPath.set(record.path, record);
    this.emit("changed", record.path);
  }

  remove({ path }: WorktreeRecord): void {
    this.stored.remove(path);
    this.byPath.delete(path);
    this.emit("changed", path);
  }
}
