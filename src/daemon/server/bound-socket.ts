import { chmodSync, fstatSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { Client } from "../../client/client.ts";
import { codeOf } from "../../model/errors.ts";

const MAX_CONNECTIONS = 1024;

async function isLive(path: string): Promise<boolean> {
  const client = await Client.dial(path).catch((error) => (codeOf(error) === "EAGAIN" ? "busy" : null));
  if (client instanceof Client) client.close();
  return client !== null;
}

function fileIdentity(path: string): string {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.birthtimeMs}` : "";
}

/** A listening socket for this user alone. It clears a dead socket's file, and unlinks only what it bound. */
export class BoundSocket {
  path = "";
  private bound: { server: Server; file: string } | null = null;

  constructor(private readonly onConnection: (socket: Socket) => void) {}

  /** Its file is still the one that it made. */
  get intact(): boolean {
    return this.bound !== null && fileIdentity(this.path) === this.bound.file;
  }

  /** False if another process listens there, or the path cannot be a socket. */
  async bind(path: string): Promise<boolean> {
    this.release();
    const existing = lstatSync(path, { throwIfNoEntry: false });
    // An empty file is what some backups and crashes make of a socket. Anything with content is somebody's.
    const isLeftover = !existing || existing.isSocket() || (existing.isFile() && existing.size === 0);
    if (!isLeftover || (await isLive(path))) return false;
    rmSync(path, { force: true });
    return this.listen(path, { path });
  }

  /** Serves a socket that another process bound. Its file stays that process's to remove. */
  async adopt(fd: number): Promise<boolean> {
    const inode = fstatSync(fd).ino;
    const rows = readFileSync("/proc/net/unix", "utf8").split("\n");
    const path = rows
      .map((row) => /^(?:\S+ +){6}(\d+) (\/.*)$/.exec(row))
      .find((row) => Number(row?.[1]) === inode)?.[2];
    return path !== undefined && this.listen(path, { fd });
  }

  private async listen(path: string, on: { path: string } | { fd: number }): Promise<boolean> {
    const server = createServer({ allowHalfOpen: true }, this.onConnection);
    server.maxConnections = MAX_CONNECTIONS;
    const listening = await new Promise((resolve) =>
      server.on("error", () => resolve(false)).listen({ ...on, backlog: MAX_CONNECTIONS }, () => resolve(true)),
    );
    if (!listening) return false;
    chmodSync(path, 0o600);
    this.path = path;
    this.bound = { server, file: fileIdentity(path) };
    return true;
  }

  /** Closing a server unlinks its path, so one whose path has passed to another is only let go. */
  release(): void {
    if (this.intact) this.bound?.server.close();
    else this.bound?.server.unref();
    this.bound = null;
  }
}
