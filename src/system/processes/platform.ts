import { type Clock, systemClock } from "../clock.ts";
import { LinuxProcesses } from "./linux.ts";
import { PortableProcesses } from "./portable.ts";
import type { ProcessSource } from "./source.ts";

export interface Platform {
  clock: Clock;
  processes: ProcessSource;
  /** A file watch on a terminal device fires when its program draws. Without that, panes are polled. */
  watchesTerminals: boolean;
}

/** `RADAR_PLATFORM=macos` takes the macOS path on any system. */
export function isMacos(): boolean {
  return process.platform !== "linux" || process.env.RADAR_PLATFORM === "macos";
}

export function currentPlatform(): Platform {
  return {
    clock: systemClock,
    processes: isMacos() ? new PortableProcesses() : new LinuxProcesses(),
    watchesTerminals: !isMacos(),
  };
}
