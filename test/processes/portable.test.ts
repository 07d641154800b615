// The facts that macOS gives in other ways than Linux does.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, linkSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { versionlessPath } from "../../src/setup/services/install.ts";
import { guessArguments, parseStarted } from "../../src/system/processes/arguments.ts";
import { LinuxProcesses } from "../../src/system/processes/linux.ts";
import { PortableProcesses } from "../../src/system/processes/portable.ts";
import { FileWatches } from "../../src/system/watch.ts";
import { startFleet } from "../support/fleet.ts";

function kernelRecord(count, strings) {
  const head = Buffer.alloc(4);
  head.writeInt32LE(count);
  return Buffer.concat([head, Buffer.from(`/bin/program\0\0\0${strings.join("\0")}\0`)]);
}

test("the kernel's record gives back any arguments and variables, without the loader's strings", () => {
  const word = fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\0"));
  fc.assert(
    fc.property(fc.array(word), word, (args, value) => {
      const argv = ["claude", ...args, "last"];
      const record = kernelRecord(argv.length, [...argv, `A=${value}`, "", "ptr_munge=", "executable_file=0x1"]);
      expect(parseStarted(record)).toEqual({ argv, environment: { A: value } });
    }),
    { seed: 1 },
  );
  expect(parseStarted(kernelRecord(3, ["pi", "", "", "", "", "A=b"]))).toEqual({
    argv: ["pi"],
    environment: { A: "b" },
  });
  expect(parseStarted(kernelRecord(1, ["zsh"]))).toEqual({ argv: ["zsh"], environment: null });
  expect([parseStarted(Buffer.alloc(0)), parseStarted(kernelRecord(9, ["cut"]))]).toEqual([null, null]);
});

test.each(["café", "日本 語", "tab\there", "back\\slash é", "\\xc3\\xa9"])(
  "a process in %j is read exactly",
  async (name) => {
    const cwd = join(startFleet().home, name);
    mkdirSync(cwd);
    const argv = ["/bin/sh", "-c", "read line", "two  spaces", "", "é\nMARK=1 --flag", "MARK=1"];
    const { pid, stdin } = spawn(argv[0], argv.slice(1), { cwd, env: { PLACE: cwd } });
    onTestFinished(() => stdin.end());
    const processes = new PortableProcesses();
    expect([processes.argv(pid), processes.cwd(pid), processes.environment(pid)]).toEqual([argv, cwd, { PLACE: cwd }]);
    expect(processes.marked("MARK", "1")).not.toContain(pid);
  },
);

test.each([LinuxProcesses, PortableProcesses])(
  "a file that a process only reads is not one that it writes (%#)",
  async (Source) => {
    const { project } = startFleet();
    const script = "true > read; exec 3< read 4>> appended 5<> both; echo; read line";
    const { pid, stdin, stdout } = spawn("/bin/sh", ["-c", script], { cwd: project });
    onTestFinished(() => stdin.end());
    await once(stdout, "data");
    const names = (written) =>
      new Source().openFiles(pid, written).flatMap((path) => path.split(`${project}/`).slice(1));
    expect([names(false), names(true)]).toEqual([
      ["read", "appended", "both"],
      ["appended", "both"],
    ]);
  },
);

test("a guess from the words of ps keeps the spaces of paths that exist", () => {
  const script = join(startFleet().home, "Application Support", "claude");
  mkdirSync(script, { recursive: true });
  expect(guessArguments(`node ${script} fix /it now`.split(" "))).toEqual(["node", script, "fix", "/it", "now"]);
});

test("a service names Homebrew's Node by the path that outlasts an upgrade", () => {
  const { home } = startFleet();
  mkdirSync(join(home, "opt/node@22/bin/node"), { recursive: true });
  const [linked, unlinked] = ["node@22", "node"].map((name) => join(home, "Cellar", name, "22.1.0/bin/node"));
  expect([linked, unlinked].map(versionlessPath)).toEqual([join(home, "opt/node@22/bin/node"), unlinked]);
});

test("a change that a folder's watch misses is heard, also once the file has been replaced", async () => {
  const { home, project } = startFleet();
  const path = join(project, "rollout.jsonl");
  let heard = 0;
  onTestFinished(new FileWatches(true).add(path, () => heard++));
  for (const name of ["first", "second"]) {
    // Written through a link in another folder, of which this folder's watch hears nothing on Linux either.
    const elsewhere = join(home, name);
    writeFileSync(elsewhere, "");
    linkSync(elsewhere, `${elsewhere}.new`);
    heard = 0;
    renameSync(`${elsewhere}.new`, path);
    await expect.poll(() => heard).toBeGreaterThan(0);
    heard = 0;
    appendFileSync(elsewhere, "{}\n");
    await expect.poll(() => heard).toBeGreaterThan(0);
  }
});
