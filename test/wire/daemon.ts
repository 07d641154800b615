import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { open, Peer, socketPaths } from "./peer.js";

export async function startDaemon(fleet = startFleet()) {
  await fleet.startDaemon();
  const reader = new Peer(fleet.env);
  return {
    fleet,
    call: (method, params, id) => reader.call(method, params, id),
    async registered(extra) {
      const peer = new Peer(fleet.env);
      await peer.register(extra);
      return peer;
    },
    /** Another publisher, aimed at the same registration. */
    rivalOf: ({ agent_id }) => Object.assign(new Peer(fleet.env), { agent_id }),
    dial(name) {
      const connection = open(socketPaths(fleet.env)[name]);
      onTestFinished(() => connection.socket.destroy());
      return connection;
    },
  };
}

/** An error's code, or `ok`. */
export const outcome = (reply) =>
  reply.then(
    () => "ok",
    (error) => error.code ?? error.message,
  );

export function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) => ({ path, text: readFileSync(path, "latin1") }));
}
