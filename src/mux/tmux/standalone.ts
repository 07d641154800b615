// Servers that are started before they have a session.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { basicEnvironment } from "../../system/environment.ts";
import { ensurePrivateFolder } from "../../system/files.ts";
import { resolvePaths } from "../../system/paths.ts";
import { hasUnit, isSupervised, SERVER_UNIT, serverUnit, systemctl } from "../../system/service-manager.ts";
import { findTmux, probeSocket } from "./install.ts";
import { COMMAND_TIMEOUT_MS, commandFailed } from "./transport.ts";

/**
 * Starts a server that a harness names, with the user's own tmux settings. It stays when its last pane closes, or
 * every exit of the harness would look like the loss of its server.
 */
export async function ensureServer(socket: string): Promise<void> {
  if ((await probeSocket(socket)) === "listening") return;
  if (!existsSync(dirname(socket))) ensurePrivateFolder(dirname(socket));
  const args = ["-S", socket, "start-server", ";", "set", "-s", "exit-empty", "off"];
  await promisify(execFile)(findTmux().path, args, {
    env: basicEnvironment(process.env),
    timeout: COMMAND_TIMEOUT_MS,
  }).catch((error: { stderr?: string }) => {
    throw commandFailed(error.stderr || `no server started at ${socket}`);
  });
}

/** Under systemd, Radar's own server is a unit of its own, apart from the daemon's. False if it was not started so. */
export async function startAsUnit(socket: string): Promise<boolean> {
  if (!isSupervised() || !hasUnit(resolvePaths(), SERVER_UNIT)) return false;
  try {
    await systemctl("start", serverUnit(basename(socket)));
  } catch {
    return false;
  }
  for (const deadline = Date.now() + COMMAND_TIMEOUT_MS; Date.now() < deadline; await sleep(20))
    if ((await probeSocket(socket)) === "listening") return true;
  return false;
}
