import type { FileWatches } from "../../system/watch.ts";

/** The watches on the files that one agent's feed reads, which change as its conversation does. */
export class FeedWatches {
  private readonly stops = new Map<string, () => void>();

  constructor(
    private readonly files: FileWatches,
    private readonly onChange: () => void,
  ) {}

  /** Watches these and no others. One that cannot be watched yet is tried again at the next call. */
  keep(paths: readonly string[]): void {
    for (const [path, stop] of this.stops) {
      if (paths.includes(path)) continue;
      stop();
      this.stops.delete(path);
    }
    for (const path of paths) {
      const stop = this.stops.has(path) ? null : this.files.add(path, () => this.onChange());
      if (stop) this.stops.set(path, stop);
    }
  }
}
