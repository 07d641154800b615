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
    for (const writes of [1, 2]) {
      child.stdin.write("four\n");
      await expect.poll(() => counts.of(child.pid)).toEqual({ writes, bytes: 5 * writes });
    }
    child.stdin.end();
    await once(child, "exit");
    expect([counts.of(child.pid), new WriteCounts().of(child.pid)]).toEqual([null, null]);
  },
);
