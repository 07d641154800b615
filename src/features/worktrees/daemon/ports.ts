// Blocks of ports, so that the servers and tests of parallel worktrees do not clash.
import { createHash } from "node:crypto";
import { createServer } from "node:net";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { PORTS_IN_BLOCK } from "../model/ports.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { WorktreeRecords } from "./records.ts";

/** Above the ports that tools choose by default, and below those that the system hands out. */
const FIRST_PORT = 20_000;
const BLOCKS = 1200;

/** Any other failure, such as a machine without IPv6, means that nobody else listens there either. */
const isTakenAt = (port: number, host: string): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error) => resolve(codeOf(error) === "EADDRINUSE"));
    server.listen({ port, host }, () => server.close(() => resolve(false)));
  });

async function isFree(first: number): Promise<boolean> {
  for (let port = first; port < first + PORTS_IN_BLOCK; port++)
    if ((await isTakenAt(port, "127.0.0.1")) || (await isTakenAt(port, "::1"))) return false;
  return true;
}

export class Ports {
  /** Blocks that no worktree's record holds. */
  private readonly lent = new Set<number>();

  constructor(private readonly records: Pick<WorktreeRecords, "all" | "put">) {}

  /** The search starts from a hash of the path, so that the daemons of two users seldom choose alike. */
  async lease(path: string): Promise<number> {
    const start = createHash("sha256").update(path).digest().readUInt32BE();
    for (let step = 0; step < BLOCKS; step++) {
      const first = FIRST_PORT + ((start + step) % BLOCKS) * PORTS_IN_BLOCK;
      if (this.lent.has(first) || this.records.all().some(({ port }) => port === first)) continue;
      this.lent.add(first);
      if (await isFree(first)) return first;
      this.lent.delete(first);
    }
    throw new RadarError(
      "no_ports",
      `All ${BLOCKS} blocks of ports are in use. Remove some worktrees: radar worktree list`,
    );
  }

  release(first: number): void {
    this.lent.delete(first);
  }

  /** The block is the worktree's for as long as its record lasts. */
  async leaseTo(record: WorktreeRecord): Promise<void> {
    const port = await this.lease(record.path);
    this.release(port);
    this.records.put(Object.assign(record, { port }));
  }
}
