// A conversation's first file is `rollout-TIME-ID.jsonl`. Each rewind starts `rollout-TIME-ID_SEGMENT.jsonl`, which
// copies nothing and names the file that it goes on from by the last id in that file's name. So does a fork.

import { join } from "node:path";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { field, textAt } from "../json.ts";
import { findFile } from "../transcripts.ts";
import { codexHome } from "./settings.ts";

const MAX_SEGMENTS = 200;

export const isRollout = (path: string): boolean => /\/rollout-[^/]*\.jsonl$/.test(path);

/** Null for a conversation of the user's. Not every subagent names its parent. */
export function parentOf(meta: unknown): string | null {
  const named =
    textAt(meta, "parent_thread_id") ?? textAt(meta, "source", "subagent", "thread_spawn", "parent_thread_id");
  return named ?? (field(meta, "source", "subagent") ? "unknown" : null);
}

function newest(env: Env, isWanted: (name: string) => boolean): string | null {
  return findFile(join(codexHome(env), "sessions"), 3, (name) => name.endsWith(".jsonl") && isWanted(name));
}

export function currentRollout(id: string, env: Env): string | null {
  return newest(env, (name) => name.endsWith(`-${id}.jsonl`) || name.includes(`-${id}_`));
}

export function earlierRollouts(path: string, env: Env): { path: string; end: number }[] {
  const chain: { path: string; end: number }[] = [];
  while (chain.length < MAX_SEGMENTS) {
    const base = field(firstRecord(chain[0]?.path ?? path), "payload", "history_base");
    const [id, end] = [textAt(base, "thread_id"), Number(field(base, "end_byte_offset"))];
    const earlier = id && newest(env, (name) => name.endsWith(`${id}.jsonl`));
    if (!earlier || !(end > 0)) break;
    chain.unshift({ path: earlier, end });
  }
  return chain;
}
