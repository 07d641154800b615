import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startRepository } from "../worktrees/repo.ts";

export const PROJECT = '[[check]]\nname = "test"\nrun = "sh check.sh"\n';
/** It fails with `bad`, and with `left` and `right` together. While `hold` is in HOME, it waits. */
export const CHECK = `echo "$(git rev-parse HEAD^{tree})" >> "$HOME/checked"
while test -f "$HOME/hold"; do touch "$HOME/held"; sleep 0.05; done
test -f bad && { echo "found bad [hang]"; exit 3; }
test -f left && test -f right && { echo "left and right"; exit 4; }
exit 0
`;

export async function startLanding(files = {}) {
  const rig = startRepository({
    ".radar.toml": PROJECT,
    "check.sh": CHECK,
    ".gitignore": "*.local\n",
    "a.txt": "a\n",
    ...files,
  });
  const { fleet, main } = rig;
  await fleet.startDaemon();
  const trust = (revoke = false) => fleet.call("radar.worktree.trust", { cwd: main.path, revoke });
  await trust();
  const at = (name) => join(fleet.home, name);
  const queue = async (names, more = {}, id = undefined) =>
    (await fleet.call("radar.land", { names: [names].flat(), env: fleet.env, ...more }, id)).landings;
  const ended = async (queued) =>
    (await fleet.call("radar.landing.wait", { ids: queued.map(({ id }) => id) })).landings;
  const get = async (name) => (await fleet.call("radar.landing.get", { name })).landing;
  return {
    ...rig,
    trust,
    at,
    queue,
    ended,
    get,
    land: async (name, more) => (await ended(await queue(name, more)))[0],
    becomes: (name, wanted) => expect.poll(() => get(name)).toMatchObject(wanted),
    lines: (name) => (existsSync(at(name)) ? readFileSync(at(name), "utf8").trimEnd().split("\n") : []),
    /** Makes whatever looks for `name` wait. */
    hold(name = "hold") {
      rmSync(at("held"), { force: true });
      writeFileSync(at(name), "");
      return { reached: () => expect.poll(() => existsSync(at("held"))).toBe(true), release: () => rmSync(at(name)) };
    },
  };
}
