import { fstatSync, ftruncateSync, writeSync } from "node:fs";
import { codeOf } from "../model/errors.ts";
import { noteShortage } from "../system/shortage.ts";

const STDERR = 2;
const MAX_LOG_BYTES = 5 << 20;

/** Ids and outcomes only: never a prompt, a command line or an environment. A log file starts afresh at 5 MiB. */
export function log(event: string, facts: Record<string, string | number | null> = {}): void {
  const details = Object.entries(facts).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  try {
    if (fstatSync(STDERR).size > MAX_LOG_BYTES) ftruncateSync(STDERR);
    writeSync(STDERR, `${new Date().toISOString()} ${event}${details.join("")}\n`);
  } catch {
    // A full disk or a closed terminal is no reason to stop.
  }
}

let faultListener = (_error: unknown): unknown => null;

export function onFault(listen: (error: unknown) => unknown): void {
  faultListener = listen;
}

/** For a write that the daemon can go on without, as when the disk is full. */
export function tryToStore(write: () => void): void {
  try {
    write();
  } catch (error) {
    logFault("store write failed", error);
  }
}

/** An error's message can quote outside text, so only its kind and where it was thrown are logged. */
export function logFault(event: string, error: unknown): void {
  noteShortage(error);
  faultListener(error);
  const frames = (error instanceof Error ? (error.stack ?? "") : "")
    .split("\n")
    .filter((line) => line.startsWith("    at "));
  log(event, { error: codeOf(error) ?? (error as Error | null)?.name ?? null, at: frames.slice(0, 4).join("").trim() });
}
