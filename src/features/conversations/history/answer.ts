// The two ways to an answer: at once, if little is new, and as the indexer, however long that takes.

import { setTimeout as sleep } from "node:timers/promises";
import { RadarError } from "../../../model/errors.ts";
import { resolvePaths } from "../../../system/paths.ts";
import { type Index, isLocked, withIndex } from "./database.ts";
import { query } from "./query.ts";
import { survey } from "./survey.ts";
import type { History, Progress, Question } from "./types.ts";
import { needsScrub, scrub, updateFor } from "./update.ts";

const QUICK_MS = 200;
const TRANSACTION_MS = 400;
/** Longer than a transaction, so that one who only reads gets in between two. */
const PATIENCE_MS = 1000;
const COLLECT_ABOVE_BYTES = 10e6;
const STALLED_MS = 120_000;

/** Null if there is work for the indexer. */
export function answerAtOnce(question: Question): Promise<History | null> {
  return withIndex(resolvePaths().historyIndex, QUICK_MS, (index) => {
    const found = survey(index, question.homes);
    if (found.isFirst && found.total > 0) return null;
    updateFor(index, found, QUICK_MS);
    return found.stale.length + found.gone.length > 0 || needsScrub(index) ? null : query(index, question, found);
  }).catch((error) => (isLocked(error) ? null : Promise.reject(error)));
}

export async function indexAndAnswer(question: Question, onProgress: (progress: Progress) => void): Promise<History> {
  let last = { done: -1, total: 0, at: Date.now() };
  const report = (done: number, total: number): void => {
    last = { done, total, at: done === last.done ? last.at : Date.now() };
    onProgress({ done, total });
  };
  async function work(index: Index): Promise<History> {
    const found = survey(index, question.homes);
    const { total, stale, gone } = found;
    const done = total - stale.length;
    if (question.asItIs) return query(index, question, found);
    const anyGone = gone.length > 0;
    while (stale.length + gone.length > 0) {
      try {
        updateFor(index, found, TRANSACTION_MS);
      } catch (error) {
        // Another indexer is at work, and its progress is this one's too.
        if (isLocked(error)) report(Math.max(done, last.done), total);
        throw error;
      }
      if (stale.length + gone.length > 0) report(total - stale.length, total);
      last.at = Date.now();
      // A line of megabytes leaves several copies of itself behind.
      if (process.memoryUsage().external > COLLECT_ABOVE_BYTES) globalThis.gc?.();
      // Lets this process hear that whoever asked has gone.
      await sleep(1);
    }
    if (anyGone) return work(index);
    if (needsScrub(index)) scrub(index);
    return query(index, question, found);
  }

  const path = resolvePaths().historyIndex;
  for (; Date.now() < last.at + STALLED_MS; await sleep(TRANSACTION_MS)) {
    try {
      return await withIndex(path, PATIENCE_MS, work);
    } catch (error) {
      if (!isLocked(error)) throw error;
    }
  }
  throw new RadarError(
    "index_busy",
    `Another process holds ${path}, and is making no progress. Resume or end it, or delete that file.`,
  );
}
