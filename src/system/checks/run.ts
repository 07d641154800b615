// Runs checks, and ties each result to the tree that it saw.
import type { Check, Evidence } from "../../model/checks.ts";
import { withoutRepository } from "../git/git.ts";
import type { Env } from "../paths.ts";
import { runShell } from "../shell-command.ts";

const KEPT_BYTES = 16 * 1024;

interface Site {
  cwd: string;
  /** What `cwd` holds. */
  tree: string;
  env: Env;
  signal: AbortSignal;
}

async function runCheck({ name, run: command, timeoutMs }: Check, { cwd, tree, env, signal }: Site): Promise<Evidence> {
  const started_at = new Date().toISOString();
  const result = await runShell({
    command,
    cwd,
    env: withoutRepository(env),
    timeoutMs,
    keptBytes: KEPT_BYTES,
    signal,
  });
  signal.throwIfAborted();
  const { status, stopped } = result;
  return {
    name,
    outcome: stopped === "timeout" ? "timed_out" : stopped ? "too_much_output" : status === 0 ? "passed" : "failed",
    exit_status: status,
    duration_ms: result.durationMs,
    command,
    output: result.output,
    output_bytes: result.bytes,
    truncated: result.truncated,
    started_at,
    tree,
  };
}

export async function runChecks(checks: readonly Check[], site: Site): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const check of checks) evidence.push(await runCheck(check, site));
  return evidence;
}
