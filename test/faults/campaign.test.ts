import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/fleet.ts";

const hasNamespaces = spawnSync("unshare", ["-Urmpf", "--mount-proc", "prlimit", "--version"]).status === 0;

test("one fault of each kind, under load, breaches nothing", ({ skip }) => {
  skip(!hasNamespaces, "needs unshare and prlimit, and leave to make user, mount and PID namespaces");
  // How soon states are true is the long campaign's to judge, on a machine that does nothing else.
  const args = [join(ROOT, "chaos/run.js"), "--json", "--within", "60000"];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(stdout, stderr).not.toBe("");
  const { breaches, faults, receipts } = JSON.parse(stdout);
  expect(breaches).toEqual([]);
  expect(Object.keys(faults)).toHaveLength(15);
  expect(receipts.accepted).toBeGreaterThan(0);
}, 180_000);
