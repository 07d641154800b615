// Runs a reader: a process that does one job on the ledger, and exits.

import { execFile } from "node:child_process";
import { setPriority } from "node:os";
import { codeOf, RadarError, relayedError } from "../../../model/errors.ts";
import { attempt, parseJson } from "../../../model/values.ts";
import { distFile } from "../../../system/build.ts";
import type { Home } from "../../conversations/api.ts";
import type { UsageReport } from "../model/totals.ts";
import type { Question } from "./report.ts";
import type { UserPrices } from "./totals.ts";

export interface Job {
  stateDir: string;
  prices: UserPrices;
  /** Read everything in these. */
  homes?: Home[];
  /** How many readers may share a large reading. */
  readers?: number;
  /** It is one of those, and reads only its own share. */
  share?: number;
  /** Read this conversation. */
  one?: Home & { id: string };
  /** Say whether the price package lists this model. */
  model?: string;
  question?: Question;
}

export interface Outcome {
  report?: UsageReport | undefined;
  isListed?: boolean;
}

export interface ReaderOptions {
  signal?: AbortSignal;
  /** Without it, the system's. */
  timeZone?: string | undefined;
  /** Nobody is waiting for it. */
  background?: boolean;
}

const LOWEST_PRIORITY = 19;
const MAX_OUTPUT_BYTES = 64 << 20;

export function runReader(job: Job, { signal, timeZone, background }: ReaderOptions): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const options = { env: { HOME: process.env.HOME, TZ: timeZone }, cwd: "/", signal, maxBuffer: MAX_OUTPUT_BYTES };
    const child = execFile(process.execPath, [distFile("radar.js"), "usage-reader"], options, (failure, output) => {
      const outcome = parseJson(output) as (Outcome & { error?: { code: string; message: string } }) | null;
      if (outcome?.error) reject(relayedError(outcome.error.code, outcome.error.message));
      else if (outcome) resolve(outcome);
      else {
        const cause = failure?.signal ?? codeOf(failure) ?? `status ${failure?.code}`;
        reject(
          new RadarError(
            "unreadable_file",
            `Reading the transcripts stopped (${cause}). Try again: it continues where it stopped.`,
          ),
        );
      }
    });
    if (background && child.pid) attempt(() => setPriority(child.pid ?? 0, LOWEST_PRIORITY));
    child.stdin?.on("error", () => {}).end(JSON.stringify(job));
  });
}
