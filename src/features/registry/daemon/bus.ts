// Background tasks, as their publishers stream them. They are held in memory, and only while the publisher is connected.

import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { BoundSocket } from "../../../daemon/server/bound-socket.ts";
import { messageOf } from "../../../model/errors.ts";
import { LineSplitter } from "../../../protocol/framing.ts";
import { checkPrivateFolder, ensurePrivateFolder } from "../../../system/files.ts";
import { decodeBusLine, MAX_BUS_LINE_BYTES } from "../model/bus-lines.ts";
import type { Task } from "../model/types.ts";
import type { TaskSession } from "../protocol.ts";

interface Entry {
  socket: Socket;
  /** Null until the publisher has sent a list. */
  tasks: Task[] | null;
  updatedAt: number;
}

export class TaskBus {
  /** Why it is off. Null while it is bound. */
  problem: string | null = "bus off: it has not been bound yet.";
  revision = 0;
  private readonly entries = new Map<string, Entry>();
  private readonly bound = new BoundSocket((socket) => this.serve(socket));

  constructor(private readonly onChange: (session: string) => void) {}

  /** Never throws: everything else works without the bus. */
  async ensureBound(folder: () => string): Promise<void> {
    if (this.bound.intact) return;
    try {
      const path = process.env.RADAR_SOCKET || join(folder(), "radar.sock");
      checkPrivateFolder(dirname(path));
      ensurePrivateFolder(dirname(path));
      this.problem = (await this.bound.bind(path)) ? null : `bus off: ${path} is in use, or cannot be a socket.`;
    } catch (error) {
      this.problem = `bus off: ${messageOf(error)}`;
    }
  }

  tasksOf(session: string | null): Task[] | null {
    return this.entries.get(session ?? "")?.tasks ?? null;
  }

  /** In the order of their ids. */
  sessionsAfter(after: string): TaskSession[] {
    return [...this.entries]
      .filter(([session]) => session > after)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([session, { tasks, updatedAt }]) =>
        tasks ? { session, connected: true as const, last_updated_at: updatedAt, tasks } : [],
      );
  }

  release(): void {
    this.bound.release();
  }

  private serve(socket: Socket): void {
    const lines = new LineSplitter(MAX_BUS_LINE_BYTES);
    let session: string | null = null;
    const leave = (): void => {
      if (session === null || this.entries.get(session)?.socket !== socket) return;
      this.entries.delete(session);
      this.changed(session);
    };
    socket.on("data", (chunk: Buffer) => {
      for (const line of lines.push(chunk)) {
        const message = decodeBusLine(line);
        if (!message || (message.type === "tasks" && session === null)) return void socket.destroy();
        if (message.type === "hello") {
          leave();
          session = message.session;
          this.entries.get(session)?.socket.destroy();
        }
        if (session === null || message.type === "other") continue;
        const tasks = message.type === "tasks" ? message.tasks : null;
        const same = JSON.stringify(this.entries.get(session)?.tasks) === JSON.stringify(tasks);
        this.entries.set(session, { socket, tasks, updatedAt: Date.now() });
        if (!same) this.changed(session);
      }
      if (lines.overflowing) socket.destroy();
      // A flood gets one chunk for each turn of the event loop.
      socket.pause();
      setImmediate(() => socket.resume());
    });
    socket
      .on("end", () => socket.destroy())
      .on("error", () => socket.destroy())
      .on("close", leave);
  }

  private changed(session: string): void {
    this.revision++;
    this.onChange(session);
  }
}
