import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { processRows } from "../../src/commands/format/process.ts";
import { findProgram } from "../../src/system/programs.ts";
import { startRig } from "./rig.ts";

describe.each(["linux", "macos"])("on the %s path", (platform) => {
  test("a pane passes from its shell to a command, and its arguments are never shown", async () => {
    const pane = await startRig(platform).open(["sh"]);
    expect(await pane.report()).toMatchObject({
      holder: "shell",
      birth: { pid: pane.birth.pid, start_ticks: pane.birth.startTicks },
      binary: null,
      metrics: null,
    });
    pane.type("grep secret-prompt", "Enter");
    await expect.poll(pane.report).toMatchObject({ holder: "program", name: "grep", terminal_mode: { value: "line" } });
    expect(JSON.stringify(await pane.report(true))).not.toContain("secret");
    pane.type("C-d", "true | (stty raw -echo </dev/tty; exec sleep 600)", "Enter");
    await expect.poll(pane.report).toMatchObject({ name: "sleep", terminal_mode: { value: "raw" } });
  });

  test("descendants are listed as a tree and summed apart, and a first reading has no CPU", async () => {
    const family = "sleep 600 & sh -c 'sleep 600 & echo ready; wait' & wait";
    const pane = await startRig(platform).open(["sh", "-c", family], { ready: true });
    const first = await pane.report(true);
    const { descendants, descendant_sums: sums, cpu_percent, resident_bytes } = first.metrics;
    expect(descendants.map(({ depth }) => depth).sort()).toEqual([1, 1, 2]);
    expect(cpu_percent).toEqual({ value: null, reason: "a first reading has no interval" });
    expect(resident_bytes.value).toBeGreaterThan(0);
    expect(sums).toMatchObject({
      count: { value: 3, lower_bound: false },
      cpu_percent: { value: null },
      resident_bytes: { value: descendants.reduce((sum, one) => sum + one.resident_bytes.value, 0) },
    });
    expect(Object.fromEntries(processRows(first))).toMatchObject({
      cpu: "not measured: a first reading has no interval",
      descendants: "3",
    });
  });

  test("a process born at another time is not the agent", async () => {
    const { open, records } = startRig(platform);
    const pane = await open(["cat"], { program: "cat" });
    expect(await pane.report()).toMatchObject({ pid: pane.birth.pid, binary: { verdict: "current" } });
    records.get(pane.target.ref.id).run.process = { ...pane.birth, startTicks: pane.birth.startTicks - 1 };
    expect(await pane.report(true)).toMatchObject({ holder: "inconclusive", pid: null, metrics: null });
  });
});

test("a busy child is not its parent's CPU", async () => {
  const pane = await startRig().open(["sh", "-c", "(while :; do :; done) & echo ready; wait"], { ready: true });
  await expect
    .poll(async () => (await pane.report(true)).metrics)
    .toSatisfy(({ cpu_percent, descendant_sums }) => cpu_percent.value === 0 && descendant_sums.cpu_percent.value > 0);
});

test("many terminals are read in order, by one process where there is Perl", async () => {
  const { fleet, home, open, reports } = startRig();
  const settings = ["raw -echo", "sane", "-echo", "raw -echo"];
  const panes = [];
  for (const words of settings) panes.push(await open(["sh", "-c", `stty ${words}; echo ready; cat`], { ready: true }));
  const targets = panes.map(({ target }) => target);
  targets.splice(1, 0, { ...targets[0], info: { ...targets[0].info, tty: join(home, "no such terminal") } });
  const modes = async () => (await reports.of(targets, false)).map(({ terminal_mode }) => terminal_mode.value);
  const calls = join(home, "calls");
  fleet.script("stty", `echo >> ${calls}; exec ${findProgram("stty", "/usr/bin:/bin")} "$@"`);

  expect(await modes()).toEqual(["raw", null, "line", "line", "raw"]);
  expect(existsSync(calls)).toBe(!findProgram("perl", fleet.env.PATH));
  fleet.script("perl", "exit 127");
  expect(await modes()).toEqual(["raw", null, "line", "line", "raw"]);
  expect(readFileSync(calls, "utf8")).not.toBe("");
});
