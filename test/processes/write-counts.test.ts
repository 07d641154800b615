import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WriteCounts } from "../../src/system/processes/write-counts.ts";

test.runIf(process.platform === "linux")(
  "a process's writes are counted afresh at each asking, until it ends",
  async () => {
    const child = spawn("/bin/sh", ["-c", 'while read -r line; do echo "$line"; done']);
    onTestFinished(() => child.kill());
    const counts = new WriteCounts();
    const before = counts.of(child.pid);
    for (const more of [1, 2]) {
      child.stdin.write("four\n");
      await expect
        .poll(() => counts.of(child.pid))
        .toEqual({ writes: before.writes + more, bytes: before.bytes + 5 * more });
    }
    child.stdin.end();
    await once(child, "exit");
    expect([counts.of(child.pid), new WriteCounts().of(child.pid)]).toEqual([null, null]);
  },
);
