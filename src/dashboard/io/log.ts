// The dashboard owns the terminal, so it logs to a file: ids and outcomes, never a command or an environment.
import { appendFileSync, mkdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { resolvePaths } from "../../system/paths.ts";
import { sanitise } from "../../terminal/text.ts";
import type { LogLevel } from "../effects.ts";

const LEVELS = ["off", "error", "warn", "info", "debug", "trace"];
const MAX_BYTES = 2 << 20;

/** The last level that a filter such as `debug` or `radar=warn` names. */
function threshold(filter = ""): number {
  const named = filter
    .toLowerCase()
    .split(/[\s,=]+/)
    .findLast((word) => LEVELS.includes(word));
  return LEVELS.indexOf(named ?? "info");
}

export function log(level: LogLevel, text: string): void {
  if (LEVELS.indexOf(level) > threshold(process.env.RADAR_LOG)) return;
  const { stateDir } = resolvePaths();
  const path = join(stateDir, "tui.log");
  try {
    mkdirSync(stateDir, { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) truncateSync(path);
    appendFileSync(path, `${new Date().toISOString()} ${level.toUpperCase()} ${sanitise(text)}\n`, { mode: 0o600 });
  } catch {
    // A full disk is no reason to stop.
  }
}
