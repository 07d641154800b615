import { type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { attempt } from "../model/values.ts";

/** Null if the path is missing, or the system has no more watches to give. */
export function tryWatch(path: string, onChange: (name: string | null) => void): FSWatcher | null {
  return attempt(() => watch(path, (_event, name) => onChange(name)).on("error", () => {}));
}

/** Watches files through their folders: writers replace files by renaming, which strands a watch on the file itself. */
export class FileWatches {
  private readonly folders = new Map<string, { watcher: FSWatcher; listeners: Map<string, Set<() => void>> }>();

  /** `filesToo`: a folder's watch on macOS hears nothing of appends until the file is closed, and the file's own does. */
  constructor(private readonly filesToo = false) {}

  /** Returns the way to stop, or null if the folder cannot be watched yet. */
  add(path: string, onChange: () => void): (() => void) | null {
    const [folder, name] = [dirname(path), basename(path)];
    const entry = this.folders.get(folder) ?? this.open(folder);
    if (!entry) return null;
    const listeners = entry.listeners.get(name) ?? new Set();
    let own: FSWatcher | null = null;
    const watchFile = (): void => {
      own?.close();
      own = this.filesToo ? tryWatch(path, () => onChange()) : null;
    };
    // The name may now be that of another file.
    const listener = (): void => {
      watchFile();
      onChange();
    };
    watchFile();
    entry.listeners.set(name, listeners.add(listener));
    return () => {
      own?.close();
      listeners.delete(listener);
      if (listeners.size === 0) entry.listeners.delete(name);
      if (entry.listeners.size > 0) return;
      entry.watcher.close();
      this.folders.delete(folder);
    };
  }

  private open(folder: string): { watcher: FSWatcher; listeners: Map<string, Set<() => void>> } | null {
    const listeners = new Map<string, Set<() => void>>();
    const watcher = tryWatch(folder, (name) => {
      for (const listener of [...(listeners.get(name ?? "") ?? [])])
        if (listeners.get(name ?? "")?.has(listener)) listener();
    });
    if (!watcher) return null;
    this.folders.set(folder, { watcher, listeners });
    return { watcher, listeners };
  }
}
