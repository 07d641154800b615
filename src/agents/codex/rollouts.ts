// A conversation's first file is `rollout-TIME-ID.jsonl`. Each rewind starts `rollout-TIME-ID_SEGMENT.jsonl`, which
// copies nothing and names the file that it goes on from by the last id in that file's name. So does a fork.

import { join } from "node:path";
import { firstRecord } from "../../system/tail.ts";
import { field, textAt } from "../json.ts";
import type { Part } from "../json-lines.ts";
import { pathsUnder } from "../transcripts.ts";

const MAX_INHERITED = 200;
const NAME = /^rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-([^_]+)(?:_(.+))?\.jsonl$/;

export const isRollout = (path: string): boolean => /\/rollout-[^/]*\.jsonl$/.test(path);

/** Null for a conversation of the user's. Not every subagent names its parent. */
export function parentOf(meta: unknown): string | null {
  const named =
    textAt(meta, "parent_thread_id") ?? textAt(meta, "source", "subagent", "thread_spawn", "parent_thread_id");
  return named ?? (field(meta, "source", "subagent") ? "unknown" : null);
}

/** The files in one home. */
export class Rollouts {
  /** Each conversation's own files, oldest first, in the order in which they began. */
  readonly byId = new Map<string, string[]>();
  private readonly bySegment = new Map<string, string>();

  constructor(readonly home: string) {
    const files = ["sessions", "archived_sessions"]
      .flatMap((folder) => pathsUnder(join(home, folder), 3))
      .map((path) => ({ path, name: path.slice(path.lastIndexOf("/") + 1) }))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const { path, name } of files) {
      const [, named, segment] = NAME.exec(name) ?? [];
      const id = named ?? (isRollout(path) && textAt(firstRecord(path), "payload", "id"));
      if (!id) continue;
      // The time in a name is local, so a rewind's can be the earlier one.
      const others = this.byId.get(id) ?? [];
      this.byId.set(id, segment ? [...others, path] : [path, ...others]);
      this.bySegment.set(segment ?? id, path);
    }
  }

  /** What a fork has of the files that it goes on from, oldest first. */
  inheritedBy(path: string): Part[] {
    const chain: Part[] = [];
    while (chain.length < MAX_INHERITED) {
      const base = field(firstRecord(chain[0]?.path ?? path), "payload", "history_base");
      const [earlier, end] = [
        this.bySegment.get(textAt(base, "thread_id") ?? ""),
        Number(field(base, "end_byte_offset")),
      ];
      if (!earlier || !(end > 0) || earlier === path || chain.some((part) => part.path === earlier)) break;
      chain.unshift({ path: earlier, end });
    }
    return chain;
  }
}
