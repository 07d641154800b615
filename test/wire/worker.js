// A managed worker: it registers with the token that it was spawned with, and exits with the status typed at it.
import { writeFileSync } from "node:fs";
import { birthOf, Peer } from "./peer.js";

const { env } = process;
const peer = new Peer(env);
writeFileSync(
  `${process.argv[2]}.json`,
  JSON.stringify({ token: env.PI_RADAR_SPAWN_TOKEN, pid: process.pid, setting: env.WORKER_SETTING }),
);
await peer.register({ process: birthOf(process.pid), label: process.argv[2], spawn_token: env.PI_RADAR_SPAWN_TOKEN });
await peer.publish("execution", { activity: "idle" });
process.stdin.on("data", (status) => process.exit(Number(status)));
