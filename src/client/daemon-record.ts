import { RadarError } from "../model/errors.ts";
import { peekJson } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";

/** What the state folder says of its daemon. A clean stop leaves only `stopped`. */
export interface DaemonRecord {
  socket?: string;
  pid?: number;
  stopped?: boolean;
}

/** Set for a daemon that replaces a crashed one. Another may have got there first, and been stopped by the user since. */
export const UNLESS_STOPPED_VARIABLE = "RADAR_UNLESS_STOPPED";

export function readDaemonRecord(paths: Paths): DaemonRecord {
  return (peekJson(paths.daemonRecord) as DaemonRecord | undefined) ?? {};
}

export function refuseIfStopped(paths: Paths): void {
  if (readDaemonRecord(paths).stopped)
    throw new RadarError("daemon_stopped", 'The daemon was stopped. Start it with "radar daemon start".');
}
