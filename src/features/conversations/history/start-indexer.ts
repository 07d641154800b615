import { RadarError, relayedError } from "../../../model/errors.ts";
import { distFile } from "../../../system/build.ts";
import { spawn } from "../../../system/spawn.ts";
import type { History, IndexerReport, Progress, Question } from "./types.ts";

// Nearly all that it allocates dies at once, so a small heap that grows slowly costs it little time.
const NODE_FLAGS = ["--max-semi-space-size=2", "--heap-growing-percent=20", "--expose-gc", "--single-threaded-gc"];

/** Has a process of its own bring the index up to date and answer. That one ends with its answer, or with this one. */
export function askIndexer(question: Question, onProgress: (progress: Progress) => void): Promise<History> {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [...NODE_FLAGS, distFile("radar.js"), "indexer"], {
      // Ctrl-Z would stop it with the index locked.
      detached: true,
      // Otherwise glibc, once it has freed one long line's buffer, keeps the memory of the next.
      env: { ...process.env, NODE_OPTIONS: undefined, MALLOC_MMAP_THRESHOLD_: "131072" },
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    const fail = (why: unknown): void =>
      reject(
        new RadarError("index_failed", `The indexer ended early (${why}). Try again: it continues where it stopped.`),
      );
    child.on("error", fail).on("close", (status, signal) => fail(signal ?? `status ${status}`));
    child.on("message", (report: IndexerReport) => {
      if ("progress" in report) return onProgress(report.progress);
      if ("history" in report) resolve(report.history);
      else reject(relayedError(report.error.code, report.error.message));
      child.disconnect();
    });
    child.send(question);
  });
}
