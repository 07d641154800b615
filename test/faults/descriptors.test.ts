import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { codeOf } from "../../src/model/errors.ts";
import { harnessFleet, shell } from "../harness/rig.ts";

test("with no descriptor left a request names the way out, and files saved meanwhile are read afterwards", async () => {
  const fleet = harnessFleet("");
  await fleet.startDaemon();
  const fileError = async () => (await fleet.call("radar.harness.list")).file.error?.message;
  const problems = async () => (await fleet.call("radar.hello")).problems;
  const limit = (soft) => execFileSync("prlimit", ["--pid", `${fleet.daemonRecord().pid}`, `--nofile=${soft}:`]);
  await fleet.launch("first");
  expect(await fileError()).toBeUndefined();

  limit(3);
  writeFileSync(fleet.file, shell("late", "exec cat"));
  fleet.configure("[recovery]\nauto_start = true\n");
  await expect.poll(fileError).toContain("EMFILE");
  await expect.poll(problems).toEqual([expect.stringContaining("EMFILE")]);
  await expect(fleet.call("radar.agent.stop", { agent: "first" })).rejects.toThrow(/a higher "ulimit -n"/);

  limit(1024);
  await fleet.reaches("late", "running");
  await expect.poll(problems).toEqual([]);
});

test("a feature that could not be loaded for want of descriptors works once there are some", async () => {
  const fleet = harnessFleet("");
  await fleet.startDaemon();
  const limit = (soft) => execFileSync("prlimit", ["--pid", `${fleet.daemonRecord().pid}`, `--nofile=${soft}:`]);
  await fleet.launch("a");
  // It could accept no connection later.
  await fleet.call("radar.hello");
  const requests = [
    ["radar.backlog.get", { name: "none" }],
    ["radar.landing.list", {}],
    ["radar.device.list", {}],
    ["radar.agent.sleep", { agent: "a" }],
  ];
  const outcomeOf = ([method, params]) => fleet.call(method, params).then(() => "done", codeOf);

  limit(3);
  expect(await Promise.all(requests.map(outcomeOf))).toEqual(requests.map(() => "internal"));
  limit(1024);
  expect(await Promise.all(requests.map(outcomeOf))).toEqual(["not_found", "done", "done", "cannot_sleep"]);
});
