// The tmux step of `npm start`, with a PATH that holds nothing but stand-ins.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, startFleet } from "../support/fleet.ts";

const LOGGED = `echo "\${0##*/} $*" >> "$HOME/ran"`;
const BY_HAND = "sudo apt-get update -qq && sudo apt-get install -y -qq tmux";

/** A checkout whose dependencies and build are up to date. */
function checkout({ uid, programs }) {
  const fleet = startFleet();
  const write = (path, text = "", mode = 0o644) => {
    mkdirSync(dirname(join(fleet.project, path)), { recursive: true });
    writeFileSync(join(fleet.project, path), text, { mode });
  };
  cpSync(join(ROOT, "scripts"), join(fleet.project, "scripts"), { recursive: true });
  write("package.json", '{ "type": "module" }');
  for (const path of ["src/main.ts", "assets/hook.sh", "node_modules/esbuild/index.js", "dist/radar.js"]) write(path);
  write("user.cjs", `process.getuid = () => ${uid};`);
  for (const [name, body] of Object.entries(programs)) write(`tools/${name}`, `#!/bin/sh\n${body}\n`, 0o755);

  const PATH = join(fleet.project, "tools");
  const args = ["-r", "./user.cjs", "scripts/setup.js"];
  return {
    fleet,
    line: `clear; PATH=${PATH} ${process.execPath} ${args.join(" ")}; echo "status $?"`,
    run: () => spawnSync(process.execPath, args, { cwd: fleet.project, env: { ...fleet.env, PATH }, encoding: "utf8" }),
    ran: () => readFileSync(join(fleet.home, "ran"), { encoding: "utf8", flag: "a+" }),
  };
}

test("sudo is run only after a yes at a terminal", async () => {
  const { fleet, line, run, ran } = checkout({ uid: 1000, programs: { "apt-get": LOGGED, sudo: LOGGED } });
  expect(run()).toMatchObject({
    status: 1,
    stdout: "",
    stderr: `radar: tmux is missing. Install it with: ${BY_HAND}\n`,
  });

  for (const [keys, status] of [
    [["Enter"], 1],
    [["C-d"], 1],
    [["y", "Enter"], 0],
  ]) {
    expect(ran()).toBe("");
    const terminal = await fleet.openTerminal({ columns: 200 });
    terminal.run(line);
    await terminal.shows(`Run "${BY_HAND}"? [y/N]`);
    terminal.press(...keys);
    await terminal.shows(`status ${status}\n`);
  }
  expect(ran()).toBe("sudo apt-get update -qq\nsudo apt-get install -y -qq tmux\n");
});

test.each([
  [0, "apk", "apk add tmux\n"],
  [1000, "brew", "brew install tmux\n"],
  [0, "tmux", ""],
])("with uid %i and %s, nothing is asked, and standard output stays clean", (uid, program, expected) => {
  const { run, ran } = checkout({ uid, programs: { [program]: `echo noise; ${LOGGED}` } });
  expect(run()).toMatchObject({ status: 0, stdout: "" });
  expect(ran()).toBe(expected);
});

test.each([
  [{}, /^radar: tmux is missing, and no known package manager is here\..*\n$/],
  [{ dnf: "exit 1" }, /^radar: tmux could not be installed\. Try it yourself: dnf install -y tmux\n$/],
])("a failure is one line: %j", (programs, line) => {
  expect(checkout({ uid: 0, programs }).run()).toMatchObject({ status: 1, stderr: expect.stringMatching(line) });
});
