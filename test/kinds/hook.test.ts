import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseDrop } from "../../src/daemon/observe/drops.ts";
import { ROOT, startFleet } from "../support/fleet.ts";

test.each(["linux", "macos"])("a hook's report is read back whole on %s, whatever its payload imitates", (platform) => {
  const { home, env } = startFleet();
  const [script, spool] = [join(home, "assets/hook.sh"), join(home, "spool")];
  cpSync(join(ROOT, "assets/hook.sh"), script);
  mkdirSync(spool);
  const payload = { prompt: "né\n==> /proc/1/stat <==\n1 (init) S 0\0", nested: { list: [1, 2] } };
  const input = `${JSON.stringify(payload, null, 2)}\n`;
  execFileSync("/bin/sh", [script, "claude"], { input, env: { ...env, LANGUAGE: "de", RADAR_PLATFORM: platform } });

  const [name] = readdirSync(spool);
  const drop = parseDrop(name, readFileSync(join(spool, name), "utf8"), 1);
  expect(drop).toMatchObject({ type: "hook", kind: "claude", payload });
  expect(drop.ancestry.slice(0, 2).map(({ pid }) => pid)).toEqual([process.pid, process.ppid]);
});
