// How a Run's results are put to the user.
import { age } from "../../../model/words.ts";
import type { CheckResult } from "./types.ts";

const VERDICTS = ["passed", "failed", "needs_review", "cancelled"];

export const isVerdict = (state: string): boolean => VERDICTS.includes(state);

export function resultWords({ outcome, exit_status, duration_ms }: CheckResult): string {
  if (outcome === "timed_out") return `timed out after ${duration(duration_ms)}`;
  if (outcome === "too_much_output") return "printed without end";
  return outcome === "passed" ? "passed" : `failed with status ${exit_status}`;
}

export const duration = (ms: number): string => (ms < 1000 ? `${ms}ms` : age(ms));

/** A mark and its words, for a criterion that may not have been run. */
export function resultCell(result: CheckResult | undefined): string {
  if (!result) return "· not run";
  return result.outcome === "passed" ? `✓ passed in ${duration(result.duration_ms)}` : `✗ ${resultWords(result)}`;
}
