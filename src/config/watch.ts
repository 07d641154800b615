import { realpathSync } from "node:fs";
import { attempt } from "../model/values.ts";
import { FileWatches } from "../system/watch.ts";

/** Editors write a file in several steps. */
const SETTLE_MS = 100;

/** Says when a file has been saved, also through a link. Its folder may appear later: call `ensure` now and then. */
export function watchFile(path: string, onChange: () => void): { ensure(): void } {
  const watches = new FileWatches();
  let timer: NodeJS.Timeout | undefined;
  let stopFollowing: (() => void) | null = null;

  const followLink = (): void => {
    stopFollowing?.();
    // With no file yet, there is no link to follow.
    const target = attempt(() => realpathSync(path)) ?? path;
    stopFollowing = target === path ? null : watches.add(target, soon);
  };
  const soon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      followLink();
      onChange();
    }, SETTLE_MS);
  };

  let watching = watches.add(path, soon) !== null;
  followLink();
  return {
    ensure() {
      if (watching) return;
      watching = watches.add(path, soon) !== null;
      if (watching) soon();
    },
  };
}
