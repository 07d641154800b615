import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createConnection } from "node:net";
import { createInterface } from "node:readline";

const ENVELOPE_VERSION = 2;
const CLOSED = "The connection to the daemon closed.";

/** One connection to the daemon. Requests may overlap, and fail when it closes. */
export async function dial(path) {
  const socket = createConnection(path);
  await once(socket, "connect");
  const pending = new Map();
  createInterface({ input: socket })
    // The close that follows an error fails whatever is pending.
    .on("error", () => {})
    .on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      if (error) pending.get(id)?.reject(new Error(`${error.code}: ${error.message}`));
      else pending.get(id)?.resolve(result);
      pending.delete(id);
    });
  socket.on("close", () => {
    for (const { reject } of pending.values()) reject(new Error(CLOSED));
  });
  return {
    call: (method, params = {}, id = randomUUID()) =>
      new Promise((resolve, reject) => {
        if (socket.destroyed) return reject(new Error(CLOSED));
        pending.set(id, { resolve, reject });
        socket.write(`${JSON.stringify({ version: ENVELOPE_VERSION, id, method, params })}\n`);
      }),
    close: () => socket.destroy(),
  };
}
