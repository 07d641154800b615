// Binds the daemon's socket, records where it is, and binds it again if it is deleted.

import type { FSWatcher } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { hash } from "../../system/digest.ts";
import { ensurePrivateFolder, peekJson, socketFolder, writeAtomically } from "../../system/files.ts";
import type { Paths } from "../../system/paths.ts";
import { wasGivenSocket } from "../../system/service-manager.ts";
import { tryWatch } from "../../system/watch.ts";
import { BoundSocket } from "./bound-socket.ts";

const GIVEN_SOCKET = 3;
const REBIND_MS = 100;

export class Listener {
  readonly socket: BoundSocket;
  private watcher: FSWatcher | null = null;
  private binding: Promise<void> | null = null;

  constructor(
    private readonly paths: Paths,
    onConnection: (socket: Socket) => void,
    /** Its file may have been deleted. */
    private readonly onLost: () => void,
  ) {
    this.socket = new BoundSocket(onConnection);
  }

  /** It does nothing while the socket and its record are in place. */
  async ensureBound(): Promise<void> {
    if (!this.socket.intact) {
      this.binding ??= this.bind().finally(() => {
        this.binding = null;
      });
      await this.binding;
      this.watcher?.close();
      // Not at once: whoever deletes the whole folder is to get that done first.
      this.watcher = tryWatch(this.socket.path, () => setTimeout(this.onLost, REBIND_MS));
    }
    const record = JSON.stringify({ socket: this.socket.path, pid: process.pid });
    if (JSON.stringify(peekJson(this.paths.daemonRecord)) !== record)
      writeAtomically(this.paths.daemonRecord, `${record}\n`);
  }

  private async bind(): Promise<void> {
    if (this.socket.path === "" && wasGivenSocket() && (await this.socket.adopt(GIVEN_SOCKET))) return;
    const folder = socketFolder(this.paths);
    ensurePrivateFolder(folder);
    // Another state folder's daemon can have the usual name.
    const unique = `control-${hash(this.paths.stateDir, 8)}.sock`;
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
