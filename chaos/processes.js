// Every process of the campaign's PID namespace, by the part that it plays.
import { readdirSync, readlinkSync } from "node:fs";
import { readProc, statFields } from "../bench/rig/processes.js";

const PARTS = [
  ["daemon", /radar\.js daemon $/],
  ["dashboard", /^\S+ \S+radar\.js $/],
  ["terminal", /^tmux .*-L terminal /],
  ["control client", /^\S*tmux .* -C /],
  ["standby", /^\/bin\/sh -c read -r _ \|\| kill/],
  ["launcher", /^\/bin\/sh \S+launch\.sh \S+ \S+ hold /],
  ["agent", /^node \S+\/claude /],
];

export function isAlive(pid) {
  const [state = "X"] = statFields(pid);
  return state !== "Z" && state !== "X";
}

function isOnAnotherNetwork(pid) {
  try {
    return readlinkSync(`/proc/${pid}/ns/net`) !== readlinkSync("/proc/self/ns/net");
  } catch {
    return false;
  }
}

function partOf(pid, command) {
  if (pid === 1 || pid === process.pid) return "campaign";
  if (isOnAnotherNetwork(pid)) return "another host";
  const part = PARTS.find(([, pattern]) => pattern.test(command))?.[0] ?? "other";
  // A server keeps the command line of the client that started it.
  return part === "control client" && readProc(`${pid}/comm`).includes("server") ? "tmux" : part;
}

export function processes() {
  return readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .flatMap((pid) => {
      const command = readProc(`${pid}/cmdline`).replaceAll("\0", " ");
      return command ? { pid, parent: Number(statFields(pid)[1]), command, part: partOf(pid, command) } : [];
    });
}
