import fc from "fast-check";
import { expect, test } from "vitest";
import { metricsOf, usageOf, withSample } from "../../src/model/processes/metrics.ts";
import { launcherTarget, storePackage } from "../../src/model/processes/nix-store.ts";
import { branchesOf, confirmed, indexBy } from "../../src/model/processes/table.ts";
import { parsePsLine, parseStat } from "../../src/system/processes/table.ts";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 5, numRuns: 300 });
const STORE = "/nix/store";
const hash = fc.stringMatching(/^[a-z0-9]{32}$/);
const version = fc.stringMatching(/^\d(\.\d{1,2}){0,2}(-rc\d)?$/);

test("a store path gives back its parts, and none that leaves its package is one", () => {
  const name = fc.stringMatching(/^[a-z][a-z0-9]{0,6}(-[a-z][a-z0-9]{0,4}){0,2}$/);
  check(hash, name, fc.option(version), (hash, name, version) => {
    const root = `${STORE}/${hash}-${name}${version ? `-${version}` : ""}`;
    expect(storePackage(`${root}/bin/x`, STORE)).toEqual({ root, hash, name, version });
    for (const path of [`${root}/../x`, `${root}/./x`, `${root}//x`, `/other${root}`, root.replace("store", "stores")])
      expect(storePackage(path, STORE)).toBeNull();
  });
});

const preamble = fc
  .array(fc.constantFrom("set -eu", "# a launcher", "", 'export A="$B"', "if true; then :; fi"))
  .map((lines) => ["#!/bin/sh", ...lines].join("\n"));
const target = fc.tuple(hash, version).map(([hash, version]) => `${STORE}/${hash}-pi-bolt-${version}/bin/pi-bolt`);
const read = (script) => launcherTarget(script, "pi-bolt", STORE);

test("a launcher that ends in one literal exec declares its target", () => {
  const args = fc.array(fc.constantFrom(' "$@"', " --flag=1", " 'two words'", ' -e "$HOME/x"'));
  check(preamble, target, args, (start, path, args) => {
    expect(read(`${start}\nexec ${path}${args.join("")}\n`)).toBe(path);
  });
});

test("any other launcher is not guessed at", () => {
  const endings = (path) => [
    path,
    `exec "${path}"`,
    `exec $ROOT${path}`,
    `exec -a pi ${path}`,
    `exec 2>&1\nexec ${path}`,
    `exec ${path}\necho done`,
    `exec ${path} || true`,
    `exec ${path} "$(other)"`,
    `exec ${path} &`,
    `test -n "$A" && exec ${path}`,
    `test -n "$A" &&\n\nexec ${path}`,
    `echo \\\nexec ${path}`,
    `cat <<END\nexec ${path}`,
    `if true; then\nexec ${path}\nfi`,
    `exec ${path.replace("/bin/", "/lib/")}`,
    `exec ${path.replace("/bin/", "/bin/../bin/")}`,
    `exec ${path.replace("-pi-bolt-", "-pi-bolt-child-")}`,
    `exec ${path.replace(/-pi-bolt-[^/]+/, "-pi-bolt")}`,
    `exec ${path.replace(/pi-bolt$/, "bash")}`,
    `exec ${path.replace(STORE, "/opt")}`,
    `${"#".repeat(9000)}\nexec ${path}`,
  ];
  check(preamble, target, (start, path) => {
    expect(endings(path).filter((ending) => read(`${start}\n${ending}\n`))).toEqual([]);
    expect(read(`exec ${path}\n`)).toBeNull();
  });
  check(fc.string({ unit: "binary" }), (text) => read(`#!${text}`) === null);
});

test("a process's name cannot shift the fields after it", () => {
  check(fc.string({ unit: fc.constantFrom(")", "(", " ", "Z", "1", "\n") }), (name) => {
    const line = `7 (${name}) S 3 7 3 0 9 0 0 0 0 0 4 1 0 0 20 0 1 0 555 0 0`;
    expect(parseStat(line, "boot", 0)).toMatchObject({
      name,
      parent: 3,
      cpuMs: 50,
      birth: { pid: 7, startTicks: 555 },
    });
  });
  expect(parseStat("", "boot", 0)).toBeNull();
  expect(parsePsLine(" 7 3 7 7 S+ 1:02.50 2048 Mon Mar  2 10:00:00 2026 Code Helper  ")).toMatchObject({
    name: "Code Helper",
    cpuMs: 62_500,
    cpuStepMs: 10,
    residentBytes: 2 << 20,
  });
});

const row = (pid, parent, more = {}) => ({
  birth: { bootId: "boot", pid, startTicks: 1 },
  parent,
  state: "S",
  cpuMs: 0,
  cpuStepMs: 10,
  residentBytes: 100,
  ...more,
});
const table = (...rows) => new Map(rows.map((one) => [one.birth.pid, one]));

test("a descendant that was reborn or moved is left out with all beneath it, and the sums say so", () => {
  const root = row(1, 5);
  const branches = branchesOf(root, indexBy(table(root, row(4, 1), row(2, 1), row(3, 2), row(5, 1)), "parent"));
  expect(branches.map(({ row }) => row.birth.pid)).toEqual([2, 3, 4, 5]);
  const reborn = row(2, 1, { birth: { bootId: "boot", pid: 2, startTicks: 9 } });
  const kept = confirmed(root, branches, table(reborn, row(3, 2), row(4, 1), row(5, 99)));
  const metrics = metricsOf(root, kept, branches.length, (one) => usageOf(one, [], 0));
  expect(metrics.descendants.map(({ pid }) => pid)).toEqual([4]);
  expect(metrics.descendant_sums).toMatchObject({
    resident_bytes: { value: 100, lower_bound: true, reason: "3 ended or moved while being read" },
    cpu_percent: { value: null },
  });
});

test("CPU is measured over an interval that its counter can resolve", () => {
  const history = withSample(withSample([], row(1, 0), 0), row(1, 0, { cpuMs: 490 }), 990);
  expect(usageOf(row(1, 0, { cpuMs: 500 }), history, 1000)).toMatchObject({
    cpu_percent: { value: 50 },
    cpu_interval_ms: 1000,
  });
  expect(usageOf(row(1, 0, { cpuStepMs: 1000 }), history, 1000).cpu_percent.value).toBeNull();
});
