import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile } from "./percentile.js";

const KEYS = 100;

/** From each key until the mark of the selection is seen to have moved. */
export async function keyToFrame(installation, dashboard, keyAt, markIn) {
  const keyboard = spawn("tmux", ["-N", "-L", "terminal", "-C", "attach", "-f", "no-output", "-t", "dashboard"], {
    env: installation.env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const samples = [];
  // The first key also waits for the client to attach.
  for (let index = 0; index <= KEYS; index++) {
    const before = markIn(dashboard.lines());
    const moved = dashboard.shows("a move", (lines) => ![before, undefined].includes(markIn(lines)));
    const pressedAt = performance.now();
    keyboard.stdin.write(`send-keys ${keyAt(index)}\n`);
    samples.push((await moved) - pressedAt);
    await sleep(15);
  }
  keyboard.stdin.end();
  return percentile(samples.slice(1), 95);
}
