import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, RadarError } from "../model/errors.ts";
import type { Hello } from "../protocol/views.ts";
import { currentBuild, isNewer } from "../system/build.ts";
import { checkPrivateFolder } from "../system/files.ts";
import { currentUid, type Paths, resolvePaths } from "../system/paths.ts";
import { Client } from "./client.ts";
import { readDaemonRecord, refuseIfStopped } from "./daemon-record.ts";

export interface Connection {
  client: Client;
  daemon: Hello;
}

const HELLO_TIMEOUT_MS = 10_000;

/** Connects to this state folder's daemon, if one is running. */
export async function findDaemon(paths: Paths = resolvePaths()): Promise<Connection | null> {
  const { socket, pid } = readDaemonRecord(paths);
  if (typeof socket !== "string") return null;
  const stat = lstatSync(socket, { throwIfNoEntry: false });
  if (!stat?.isSocket()) return null;
  checkPrivateFolder(dirname(socket));
  if (stat.uid !== currentUid())
    throw new RadarError("untrusted_path", `${socket} belongs to another user. Remove it.`);

  const client = await Client.dial(socket).catch(() => null);
  if (!client) return null;
  let silent = false;
  const timer = setTimeout(() => {
    silent = true;
    client.close();
  }, HELLO_TIMEOUT_MS);
  try {
    const daemon = await client.call("radar.hello", {});
    // A stale record can name a socket that another state folder's daemon has since taken.
    // On a socket of systemd's, this very connection may have started the daemon anew.
    if (daemon.pid === pid || daemon.pid === readDaemonRecord(paths).pid) return { client, daemon };
  } catch (error) {
    if (silent) {
      throw new RadarError(
        "daemon_unresponsive",
        `The daemon (pid ${pid}) does not answer. Resume or end that process.`,
      );
    }
    if (codeOf(error) !== "disconnected") throw error;
  } finally {
    clearTimeout(timer);
  }
  client.close();
  return null;
}

/** Connects, starting the daemon if there is none, and replacing one that is older than this program. */
export async function connect(paths: Paths = resolvePaths()): Promise<Connection> {
  const found = await findDaemon(paths);
  if (found) {
    if (found.daemon.supervised || !isNewer(currentBuild(), found.daemon)) {
      if (process.env.RADAR_CONTROL_BACKEND) await (await import("./same-backend.ts")).checkBackend(found.client);
      return found;
    }
    await found.client.call("radar.daemon.stop", { replace: true }).catch(() => {});
    await found.client.closed;
  }
  const { startDaemon } = await import("./start-daemon.ts");
  return startDaemon(paths, () => findDaemon(paths));
}

/** Connects again after a loss. It starts a daemon that crashed, never one that the user stopped. */
export async function reconnect(signal?: AbortSignal, paths: Paths = resolvePaths()): Promise<Connection> {
  // Whoever replaces a daemon is starting the new one: give it the first go.
  for (let attempt = 0; attempt < 10; attempt++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    signal?.throwIfAborted();
    const found = await findDaemon(paths);
    if (found) return found;
    refuseIfStopped(paths);
  }
  // No record at all: the installation was removed, and must not come back.
  if (!readDaemonRecord(paths).socket) throw new RadarError("daemon_gone", "No daemon has run in this state folder.");
  const { startDaemon } = await import("./start-daemon.ts");
  return startDaemon(paths, () => findDaemon(paths), true);
}
