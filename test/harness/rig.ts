import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { startFleet } from "../support/fleet.ts";

/** A table that runs a shell line. */
export const shell = (name, line, more = "enabled = true") =>
  `[harness.${name}]\nharness = "generic"\nargs = ["-c", ${JSON.stringify(line)}]\n${more}\n`;

export function withHarnesses(fleet, toml) {
  const file = join(dirname(fleet.configFile), "harness.toml");
  const harness = (name) => fleet.call("radar.harness.get", { harness: name });
  if (toml !== undefined) writeFileSync(file, toml);
  return Object.assign(fleet, {
    file,
    harness,
    async declare(text) {
      writeFileSync(file, text);
      return (await fleet.call("radar.daemon.reload")).problems;
    },
    /** Waits for a state, or for any fields, and returns the harness. */
    async reaches(name, wanted) {
      let latest = null;
      const read = async () => (latest = (await harness(name).catch(() => ({}))).harness);
      await expect.poll(read).toMatchObject(typeof wanted === "string" ? { state: wanted } : wanted);
      return latest;
    },
    outcomes: async (name) => (await harness(name)).runs.map(({ outcome }) => outcome),
    log: async (name) => (await fleet.call("radar.harness.logs", { harness: name })).text,
    /** The lines of a file in HOME, none if it is absent. */
    lines: (name) => readFileSync(join(fleet.home, name), { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1),
  });
}

export const harnessFleet = (toml, options) => withHarnesses(startFleet(options), toml);
