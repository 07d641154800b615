import { execFileSync, spawn } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readUserText } from "../../src/commands/user-text.ts";
import { loadConfig } from "../../src/config/load.ts";
import { peekJson } from "../../src/system/files.ts";
import { JsonTail } from "../../src/system/tail.ts";
import { startFleet } from "../support/fleet.ts";

test("a pipe or a device where Radar expects a file is refused, and nothing waits on it", async () => {
  const fleet = startFleet();
  execFileSync("mkfifo", [fleet.configFile]);
  expect((await fleet.radar(["doctor"])).stdout).toContain("not a regular file");
  await fleet.startDaemon();
  expect((await fleet.call("radar.hello")).problems).toEqual([expect.stringContaining("not a regular file")]);
  expect([peekJson(fleet.configFile), new JsonTail(fleet.configFile).read()]).toEqual([undefined, []]);
  rmSync(fleet.configFile);
  symlinkSync("/dev/zero", fleet.configFile);
  expect(loadConfig(fleet.configFile)).toMatchObject({ broken: true });
  expect(loadConfig("/dev/null")).toMatchObject({ broken: false, problems: [] });
});

test("a pipe on the command line is read to its end, unless nothing writes to it", async () => {
  const { home } = startFleet();
  const [written, idle] = [join(home, "written"), join(home, "idle")];
  execFileSync("mkfifo", [written, idle]);
  spawn("sh", ["-c", '{ printf one; sleep 0.1; printf two; } > "$0"', written]);
  const read = (file) => readUserText(file, 1 << 20).catch(({ message }) => message);
  expect(await Promise.all([written, idle, "/dev/zero"].map(read))).toEqual([
    "onetwo",
    expect.stringContaining("nothing writes to"),
    expect.stringContaining("is over 1 MiB"),
  ]);
});
