import { readdirSync, readFileSync } from "node:fs";

/** Empty once the process has gone. */
export function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of `stat` from the third on. The command name before them may hold anything. */
export function statFields(pid) {
  const line = readProc(`${pid}/stat`);
  return line ? line.slice(line.lastIndexOf(")") + 2).split(" ") : [];
}

function isAlive(pid) {
  const [state = "X"] = statFields(pid);
  return state !== "Z" && state !== "X";
}

/** These processes, and all beneath them. */
export function withDescendants(roots) {
  const parents = readdirSync("/proc")
    .map(Number)
    .filter(Number.isInteger)
    .map((pid) => [pid, Number(statFields(pid)[1])]);
  const family = new Set(roots);
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family];
}

/** Blocks until they have gone, so that it can run as this process exits. */
export function killTrees(roots) {
  const pids = withDescendants(roots.filter((pid) => pid > 1));
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It went with its parent.
    }
  }
  const nap = new Int32Array(new SharedArrayBuffer(4));
  for (const deadline = Date.now() + 5000; pids.some(isAlive) && Date.now() < deadline; ) Atomics.wait(nap, 0, 0, 10);
}
