// Hands a prompt, or an order, to Radar's extension inside an agent. Whoever removes the file owns it.
import { existsSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";

const CLAIM_MS = 2000;

/** The folder that the extension watches, where one is loaded. */
export function inboxOf({ paths }: Core, { kind, run }: Tracker): string | null {
  const inbox = join(paths.inbox, String(run.worker?.pid));
  return kind.input?.inbox && existsSync(inbox) ? inbox : null;
}

/** False, with nothing sent, if the extension did not take it. `slowMs`: how much longer than usual it may need. */
export async function post(
  inbox: string,
  sort: "message" | "prompt" | "submit",
  text = "",
  slowMs = 0,
): Promise<boolean> {
  const file = join(inbox, `${Date.now()}.${sort}`);
  writeFileSync(`${file}.draft`, text, { mode: 0o600 });
  renameSync(`${file}.draft`, file);
  for (const deadline = performance.now() + CLAIM_MS + slowMs; existsSync(file) && performance.now() < deadline; )
    await sleep(2);
  try {
    unlinkSync(file);
    return false;
  } catch {
    return true;
  }
}
