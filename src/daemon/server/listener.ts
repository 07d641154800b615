// Binds the daemon's socket, records where it is, and binds it again if it is deleted.
import { createHash } from "node:crypto";
import { chmodSync, lstatSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { Client } from "../../client/client.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import { ensurePrivateFolder, peekJson, socketFolder, writeAtomically } from "../../system/files.ts";
import type { Paths } from "../../system/paths.ts";

const MAX_CONNECTIONS = 1024;

async function isLive(path: string): Promise<boolean> {
  const client = await Client.dial(path).catch((error) => (codeOf(error) === "EAGAIN" ? "busy" : null));
  if (client instanceof Client) client.close();
  return client !== null;
}

export class Listener {
  path = "";
  private readonly paths: Paths;
  private readonly onConnection: (socket: Socket) => void;
  private bound: { server: Server; file: string } | null = null;
  private binding = false;

  constructor(paths: Paths, onConnection: (socket: Socket) => void) {
    this.paths = paths;
    this.onConnection = onConnection;
  }

  /** Safe to call at any time: it does nothing while the socket and its record are in place. */
  async ensureBound(): Promise<void> {
    if (this.binding) return;
    this.binding = true;
    try {
      if (!this.bound || fileIdentity(this.path) !== this.bound.file) await this.bind();
      const record = { socket: this.path, pid: process.pid };
      if (JSON.stringify(peekJson(this.paths.daemonRecord)) === JSON.stringify(record)) return;
      writeAtomically(this.paths.daemonRecord, `${JSON.stringify(record)}\n`);
    } finally {
      this.binding = false;
    }
  }

  /** Closing a server unlinks its path, so one whose path has passed to another is only let go. */
  release(): void {
    if (this.bound && fileIdentity(this.path) === this.bound.file) this.bound.server.close();
    else this.bound?.server.unref();
    this.bound = null;
  }

  private async bind(): Promise<void> {
    this.release();
    const folder = socketFolder(this.paths);
    ensurePrivateFolder(folder);
    // Another state folder's daemon can have the usual name.
    const unique = `control-${createHash("sha256").update(this.paths.stateDir).digest("hex").slice(0, 8)}.sock`;
    const chosen = process.env.RADAR_CONTROL_SOCKET;
    for (const path of chosen ? [chosen] : [join(folder, "control.sock"), join(folder, unique)]) {
      if (await isLive(path)) continue;
      rmSync(path, { force: true });
      const server = createServer({ allowHalfOpen: true }, this.onConnection);
      server.maxConnections = MAX_CONNECTIONS;
      const listening = await new Promise((resolve) =>
        server.on("error", () => resolve(false)).listen({ path, backlog: MAX_CONNECTIONS }, () => resolve(true)),
      );
      if (!listening) continue;
      chmodSync(path, 0o600);
      this.path = path;
      this.bound = { server, file: fileIdentity(path) };
      return;
    }
    throw new RadarError(
      "socket_unavailable",
      `Cannot listen on a socket in ${folder}. Check that it is writable, and that no other daemon uses it.`,
    );
  }
}

function fileIdentity(path: string): string {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.birthtimeMs}` : "";
}
