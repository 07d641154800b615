// A check is a command that must succeed. Runs and landings are both judged by them.
import { age, quotable } from "./words.ts";

export interface Check {
  name: string;
  run: string;
  timeoutMs: number;
}

/** Also JSON. */
export interface CheckResult {
  name: string;
  outcome: "passed" | "failed" | "timed_out" | "too_much_output";
  exit_status: number | null;
  duration_ms: number;
}

/** Also JSON. */
export interface Evidence extends CheckResult {
  command: string;
  output: string;
  output_bytes: number;
  truncated: boolean;
  started_at: string;
  tree: string;
}

const MAX_QUOTED = 4000;

export const duration = (ms: number): string => (ms < 1000 ? `${ms}ms` : age(ms));

export function resultWords({ outcome, exit_status, duration_ms }: CheckResult): string {
  if (outcome === "timed_out") return `timed out after ${duration(duration_ms)}`;
  if (outcome === "too_much_output") return "printed without end";
  return outcome === "passed" ? "passed" : `failed with status ${exit_status}`;
}

/** A mark and its words, for a check that may not have been run. */
export function resultCell(result: CheckResult | undefined): string {
  if (!result) return "· not run";
  return result.outcome === "passed" ? `✓ passed in ${duration(result.duration_ms)}` : `✗ ${resultWords(result)}`;
}

/** A command's output, for a prompt. */
export function quoted(output: string): string {
  const text = quotable(output).trimEnd();
  const shown =
    text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED / 4)}\n…\n${text.slice(-0.75 * MAX_QUOTED)}` : text;
  // A cut can fall inside a character.
  return text === "" ? "It printed nothing." : `Its output:\n${shown.replace(/\p{Cs}/gu, "").replace(/^/gm, "> ")}`;
}

/** One paragraph of a prompt for each check that did not pass. */
export const failureParagraphs = (evidence: readonly Evidence[]): string[] =>
  evidence
    .filter(({ outcome }) => outcome !== "passed")
    .map((one) => `This check ${resultWords(one)}: ${one.command}\n${quoted(one.output)}`);
