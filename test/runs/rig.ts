import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Folder, startRepository } from "../worktrees/repo.ts";

/** It fails until the Draft has `fixed`, and its failure keeps the scripted agent at work until it is told to finish. */
export const UNTIL_FIXED = `[[check]]\nname = "fixed"\nrun = "sh check.sh"\n`;

export function startRuns() {
  const rig = startRepository({
    "check.sh": 'test -f fixed || { printf "\\033[31mno fix\\033[m [hang]\\n"; exit 7; }\n',
    "test/a": "a",
  });
  const { fleet } = rig;
  const file = join(fleet.home, "dates.toml");
  const target = (toml) => {
    writeFileSync(file, toml);
    return file;
  };
  const follow = (id) => {
    const get = async () => (await fleet.call("radar.run.get", { run: id })).run;
    const becomes = async (wanted) => {
      let run = null;
      await expect
        .poll(async () => (run = await get()))
        .toMatchObject(typeof wanted === "string" ? { state: wanted } : wanted);
      return run;
    };
    /** An attempt's first agent and its Draft, once that agent is at work. */
    const atWork = async (index = 0) => {
      await expect.poll(async () => (await get()).attempts[index].sessions[0]?.state).toBe("working");
      const { sessions, draft } = (await get()).attempts[index];
      return [fleet.agent(sessions[0].name), new Folder(fleet, draft.path)];
    };
    return { id, get, becomes, atWork };
  };
  const start = async (toml, args = [], options = {}) =>
    follow((await fleet.ok(["run", "start", target(toml), ...args], options)).run.id);
  return { ...rig, target, start };
}
