import type { Server, Socket } from "node:net";

export const MAX_STRANGERS = 128;

/**
 * Bounds the connections that have shown no token. The oldest gives way, so idle ones cannot keep a device out.
 * Returns what marks a connection as a device's.
 */
export function limitStrangers(server: Server): (socket: Socket) => void {
  const strangers = new Set<Socket>();
  server.on("connection", (socket) => {
    strangers.add(socket.on("close", () => strangers.delete(socket)));
    const [oldest] = strangers;
    if (oldest && strangers.size > MAX_STRANGERS) strangers.delete(oldest.destroy());
  });
  return (socket) => void strangers.delete(socket);
}
