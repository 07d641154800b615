// Runs inside an agent. It drops signals into the daemon's spool, and never throws into its host.
import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Signal } from "../model/observation/signals.ts";
import { STATUS_FOLDER } from "./quota.ts";

/** This file is run from the assets folder, inside the state folder. */
export const STATE_DIR = dirname(dirname(fileURLToPath(import.meta.url)));

const SPOOL = join(STATE_DIR, "spool");
const MAX_DROPS = 1000;

// Kept on the process, because hosts reload their extensions.
const shared = globalThis as { radarDrops?: number };

let args: string[] | undefined;

/** For a host that sets its title, which hides its arguments from the daemon. They go with each word of its conversation. */
export function reportArguments(): void {
  args = process.argv.slice(2);
}

export function report(...signals: (Signal | null | undefined | false | "")[]): void {
  try {
    if (readdirSync(SPOOL).length >= MAX_DROPS) {
      writeFileSync(join(SPOOL, "overflow"), "");
      return;
    }
    shared.radarDrops = (shared.radarDrops ?? 0) + 1;
    const name = `${process.pid}-${shared.radarDrops}.signals`;
    const namesSession = signals.some((signal) => signal && signal.type === "session");
    const drop = { at: Date.now(), signals: signals.filter(Boolean), ...(namesSession && { args }) };
    writeFileSync(join(SPOOL, `.${name}`), JSON.stringify(drop), { mode: 0o600 });
    renameSync(join(SPOOL, `.${name}`), join(SPOOL, name));
  } catch {
    // Radar falls back on the screen.
  }
}

/** Keeps its latest figures in the status folder. */
export function keepStatus(file: string, home: string, status: object): void {
  writeFileSync(join(STATE_DIR, STATUS_FOLDER, file), `${home}\n${JSON.stringify(status)}\n`, { mode: 0o600 });
}

/** Nothing of Radar's may break the agent. */
export function safely<A extends unknown[]>(act: (...args: A) => unknown): (...args: A) => void {
  return (...args) => {
    try {
      act(...args);
    } catch {}
  };
}
