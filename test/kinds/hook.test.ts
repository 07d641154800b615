import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseDrop } from "../../src/daemon/observe/drops.ts";
import { Spool } from "../../src/daemon/observe/spool.ts";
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

test.runIf(process.platform === "linux")(
  "a report that is caught half written is left until it is whole, and removed if it never is",
  () => {
    const { home, env } = startFleet();
    const [script, folder] = [join(home, "assets/hook.sh"), join(home, "spool")];
    cpSync(join(ROOT, "assets/hook.sh"), script);
    mkdirSync(folder);
    execFileSync("/bin/sh", [script, "claude"], { input: '{"prompt":"x"}', env });
    const path = join(folder, readdirSync(folder)[0]);
    const whole = readFileSync(path, "utf8");
    const taken = [];
    const spool = new Spool(folder, (drop) => taken.push(drop) > 0);

    const afterHeading = whole.indexOf("\n") + 1;
    for (const length of [
      0,
      afterHeading,
      whole.indexOf("\n==> /proc"),
      whole.lastIndexOf("==> /proc"),
      whole.length - 1,
    ]) {
      writeFileSync(path, whole.slice(0, length));
      spool.drain();
      expect([taken, existsSync(path)]).toEqual([[], true]);
    }
    writeFileSync(path, whole);
    spool.drain();
    expect([taken, existsSync(path)]).toMatchObject([[{ payload: { prompt: "x" } }], false]);

    writeFileSync(path, whole.slice(0, -1));
    utimesSync(path, 1, 1);
    spool.drain();
    expect([taken.length, existsSync(path)]).toEqual([1, false]);
  },
);
