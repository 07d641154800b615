import { type ChildProcess, spawn } from "node:child_process";

/** Has a shell stand by to signal a child when this process dies, however it dies, unless the child ends first. */
export function endWithThisProcess(child: ChildProcess, signal: "TERM" | "KILL"): void {
  if (child.pid === undefined) return;
  const standby = spawn("/bin/sh", ["-c", 'read -r _ || kill -s "$0" "$1"', signal, String(child.pid)], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // With no descriptor to spare, a child has no pipes.
  standby.on("error", () => {}).stdin?.on("error", () => {});
  child.on("exit", () => standby.stdin?.end("\n"));
}
