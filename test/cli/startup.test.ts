import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

/** Notes each bundle that dist/loader.js reads. */
const SPY = `
const fs = require("node:fs");
const read = fs.readFileSync;
fs.readFileSync = (path, ...rest) => {
  if (/dist.[^/]*\\.js$/.test(path)) fs.appendFileSync(process.env.LOADED, path + "\\n");
  return read(path, ...rest);
};`;

test("zod is loaded only by commands that read settings, and the parser of positions by none of these", async () => {
  const fleet = startFleet();
  await fleet.startDaemon();
  const [spy, LOADED] = [join(fleet.home, "spy.cjs"), join(fleet.home, "loaded")];
  writeFileSync(spy, SPY);
  async function librariesOf(...args) {
    writeFileSync(LOADED, "");
    expect(await fleet.radar(args, { env: { NODE_OPTIONS: `-r ${spy}`, LOADED } })).toMatchObject({ status: 0 });
    const bundles = readFileSync(LOADED, "utf8").trim().split("\n");
    return ["$ZodError", "TOMLTopLevelTable"].filter((mark) =>
      bundles.some((path) => readFileSync(path, "utf8").includes(mark)),
    );
  }
  for (const line of ["--help", "agent list", "harness list"])
    expect(await librariesOf(...line.split(" ")), line).toEqual([]);
  expect(await librariesOf("--print-config")).toEqual(["$ZodError"]);
});

test("the daemon loads a kind's code only once an agent of that kind runs", async () => {
  const fleet = startFleet();
  const [spy, LOADED] = [join(fleet.home, "spy.cjs"), join(fleet.home, "loaded")];
  writeFileSync(spy, SPY);
  const daemon = fleet.radar(["daemon"], { env: { NODE_OPTIONS: `-r ${spy}`, LOADED } });
  await expect.poll(() => existsSync(join(fleet.state, "daemon.json"))).toBe(true);
  const loaded = () => {
    const code = [...new Set(readFileSync(LOADED, "utf8").trim().split("\n"))].map((path) =>
      readFileSync(path, "utf8"),
    );
    const marks = ["crushScreen", "geminiScreen", "opencodeScreen", "kimiScreen", "YAMLException", "TOMLTopLevelTable"];
    return marks.filter((mark) => code.some((text) => text.includes(mark)));
  };
  await fleet.launch("a");
  expect(loaded()).toEqual([]);
  fleet.script("gemini", "exec cat");
  await fleet.call("radar.agent.launch", { kind: "gemini", cwd: fleet.project, env: fleet.env });
  expect(loaded()).toEqual(["geminiScreen"]);
  daemon.child.kill();
});
