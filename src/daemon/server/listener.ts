// Binds the daemon's socket, records where it is, and binds it again if it is deleted.
import { createHash } from "node:crypto";
import type { Socket } from "node:net";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { ensurePrivateFolder, peekJson, socketFolder, writeAtomically } from "../../system/files.ts";
import type { Paths } from "../../system/paths.ts";
import { wasGivenSocket } from "../../system/service-manager.ts";
import { BoundSocket } from "./bound-socket.ts";

const GIVEN_SOCKET = 3;

export class Listener {
  readonly socket: BoundSocket;
  private readonly paths: Paths;

  constructor(paths: Paths, onConnection: (socket: Socket) => void) {
    this.paths = paths;
    this.socket = new BoundSocket(onConnection);
  }

  /** It does nothing while the socket and its record are in place. */
  async ensureBound(): Promise<void> {
    if (!this.socket.intact) await this.bind();
    const record = JSON.stringify({ socket: this.socket.path, pid: process.pid });
    if (JSON.stringify(peekJson(this.paths.daemonRecord)) !== record)
      writeAtomically(this.paths.daemonRecord, `${record}\n`);
  }

  private async bind(): Promise<void> {
    if (this.socket.path === "" && wasGivenSocket() && (await this.socket.adopt(GIVEN_SOCKET))) return;
    const folder = socketFolder(this.paths);
    ensurePrivateFolder(folder);
    // Another state folder's daemon can have the usual name.
    const unique = `control-${createHash("sha256").update(this.paths.stateDir).digest("hex").slice(0, 8)}.sock`;
    const chosen = process.env.RADAR_CONTROL_SOCKET;
    for (const path of chosen ? [chosen] : [join(folder, "control.sock"), join(folder, unique)]) {
      if (await this.socket.bind(path)) return;
    }
    throw new RadarError(
      "socket_unavailable",
      `Cannot listen on a socket in ${folder}. Check that it is writable, and that no other daemon uses it.`,
    );
  }
}
