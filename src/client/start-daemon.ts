import { spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chosenBackend } from "../config/backend.ts";
import { RadarError, relayedError } from "../model/errors.ts";
import { findTmux } from "../mux/tmux/install.ts";
import { distFile } from "../system/build.ts";
import { withoutIdentity } from "../system/environment.ts";
import { ensurePrivateFolder, readText, socketFolder } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";
import {
  askManager,
  hasUnit,
  LAUNCHD_VARIABLE,
  launchdFile,
  launchdTarget,
  plistElement,
  SOCKET_UNIT,
  systemctl,
} from "../system/service-manager.ts";
import { Client } from "./client.ts";
import { DAEMON_FLAGS } from "./daemon-flags.ts";
import { UNLESS_STOPPED_VARIABLE } from "./daemon-record.ts";

const START_TIMEOUT_MS = 30_000;
const WAKE_TIMEOUT_MS = 10_000;

/** What a starting daemon tells the client that spawned it. */
export interface StartReport {
  error?: { code: string; message: string };
}

export function daemonCommand(): [string, ...string[]] {
  return [process.execPath, ...DAEMON_FLAGS, distFile("radar.js"), "daemon"];
}

function spawnDaemon(paths: Paths, unlessStopped: boolean): Promise<StartReport> {
  const [node, ...args] = daemonCommand();
  const log = openSync(paths.daemonLog, "a", 0o600);
  const child = spawn(node, args, {
    cwd: "/",
    detached: true,
    env: {
      ...withoutIdentity(process.env),
      RADAR_CONFIG: process.env.RADAR_CONFIG ? paths.configFile : undefined,
      // They belong to whichever program or service happened to run this client.
      NODE_OPTIONS: undefined,
      SYSTEMD_EXEC_PID: undefined,
      XPC_SERVICE_NAME: undefined,
      [LAUNCHD_VARIABLE]: undefined,
      [UNLESS_STOPPED_VARIABLE]: unlessStopped ? "1" : undefined,
    },
    stdio: ["ignore", "ignore", log, "ipc"],
  });
  closeSync(log);
  return new Promise<StartReport>((resolve) => {
    const died = { code: "daemon_failed", message: `The daemon ended as it started. See ${paths.daemonLog}` };
    child.once("message", (report) => resolve(report as StartReport));
    child.once("error", () => resolve({ error: died }));
    child.once("disconnect", () => resolve({ error: died }));
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}

/** On a socket that systemd holds, the first request starts the daemon. Where there is none, nothing happens. */
async function wakeService(paths: Paths): Promise<void> {
  if (hasUnit(paths, SOCKET_UNIT)) await systemctl("start", SOCKET_UNIT).catch(() => {});
  const client = await Client.dial(join(socketFolder(paths), "control.sock")).catch(() => null);
  if (!client) return;
  const timer = setTimeout(() => client.close(), WAKE_TIMEOUT_MS);
  await client.call("radar.hello", {}).catch(() => {});
  clearTimeout(timer);
  client.close();
}

/** Has launchd start the daemon, if it has an agent for this state folder. One started here would keep that out for good. */
async function wakeLaunchd<T>(paths: Paths, find: () => Promise<T | null>): Promise<T | null> {
  if (!readText(launchdFile())?.includes(plistElement("string", paths.daemonLog))) return null;
  try {
    await askManager("launchctl", "kickstart", launchdTarget());
  } catch {
    return null;
  }
  for (const deadline = performance.now() + WAKE_TIMEOUT_MS; performance.now() < deadline; await sleep(50)) {
    const found = await find();
    if (found) return found;
  }
  return null;
}

/** Starts a detached daemon. Many clients may do so at once: the store's lock picks one, and all find that one. */
export async function startDaemon<T>(paths: Paths, find: () => Promise<T | null>, unlessStopped = false): Promise<T> {
  if (chosenBackend() === "tmux") findTmux();
  socketFolder(paths);
  ensurePrivateFolder(paths.stateDir);
  await wakeService(paths);
  const woken = (await find()) ?? (await wakeLaunchd(paths, find));
  if (woken) return woken;
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (Date.now() < deadline) {
    const { error } = await spawnDaemon(paths, unlessStopped);
    if (error && error.code !== "daemon_running") throw relayedError(error.code, error.message);
    for (let attempt = 0; attempt < 20; attempt++) {
      const found = await find();
      if (found) return found;
      await sleep(50);
    }
  }
  throw new RadarError(
    "daemon_failed",
    `Another daemon holds ${paths.store} but does not answer. See ${paths.daemonLog}`,
  );
}
