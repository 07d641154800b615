import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { startBacklog } from "./rig.ts";

test("a backlog goes on by itself after a crash at each step and a reboot, and nothing runs or lands twice", async () => {
  const { fleet, main, add, start, call } = await startBacklog('agent = "claude"\nrounds = 1', {
    "check.sh": "crash check; true\n",
  });
  // Each step kills this installation's daemon, the first time that it is taken.
  fleet.script(
    "crash",
    `mkdir "$HOME/crashed-$1" 2>/dev/null && kill -9 "$(sed 's/.*"pid": *\\([0-9]*\\).*/\\1/' ${fleet.state}/daemon.json)"`,
  );
  const git = findProgram("git", "/usr/bin:/bin");
  fleet.script(
    "git",
    `${git} "$@"; status=$?
    case "$*" in
      *"hash-object -t tree"*) crash begin;;
      *"worktree add"*" -b "*) crash prepare;;
      *"worktree remove"*radar*/first) test -f ${main.path}/first && crash tidy;;
      *"merge "*|*update-ref*) test -f ${main.path}/first && crash land;;
    esac; exit $status`,
  );
  await add("first");
  await add("second", { after: ["first"] });
  await start(true).catch(() => {});
  // Any command starts the daemon again. None of these asks the backlog to do anything.
  const ask = (method, params) =>
    fleet.call(method, params).catch(async ({ code }) => {
      if (code === "not_found") return {};
      await fleet.radar(["ls"]);
      fleet.connection = null;
      return {};
    });
  const item = async (name) => (await ask("radar.backlog.get", { name })).item;
  const PATIENT = { timeout: 60_000, interval: 200 };
  const atWork = async (name) => {
    await expect
      .poll(async () => (await ask("radar.agent.get", { agent: name })).agent?.state, PATIENT)
      .toBe("working");
    return fleet.agent(name);
  };
  const finish = async (agent) => {
    main.git("-C", (await agent.get()).cwd, "config", "--file", agent.name, "work.done", "yes");
    await agent.order({ finish: {} });
    await expect.poll(() => item(agent.name), PATIENT).toMatchObject({ state: "landed", agent: null, rounds: 1 });
  };
  const first = await atWork("first");
  await finish(first);
  expect(await first.prompts()).toHaveLength(1);

  await (await atWork("second")).get();
  await fleet.killDaemon();
  await fleet.killServer("radar");
  await expect
    .poll(async () => JSON.stringify((await item("second"))?.history ?? []), PATIENT)
    .toContain("started again");
  await finish(await atWork("second"));

  const crashes = readdirSync(fleet.home).flatMap((name) => /^crashed-(.*)/.exec(name)?.[1] ?? []);
  expect(crashes.sort()).toEqual(["begin", "check", "land", "prepare", "tidy"]);
  expect(main.git("log", "--format=%s").split("\n")).toEqual(["Do second [hang]", "Do first [hang]", "First"]);
  expect((await fleet.call("radar.run.list")).runs).toHaveLength(2);
  expect([(await call("stats")).stats[0].landed, await fleet.agents()]).toEqual([2, []]);
}, 120_000);

test("git finding the disk full fails no item, as it starts or as it lands", async () => {
  const { fleet, main, add, start, finish, get, becomes } = await startBacklog();
  const git = execFileSync("/bin/sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const [full, met] = [join(fleet.home, "full"), join(fleet.home, "met")];
  const fail = `touch ${met}; echo "fatal: unable to write: No space left on device" >&2; exit 128`;
  const script = `#!/bin/sh\ntest -f ${full} && case " $* " in *" $(cat ${full}) "*) ${fail} ;; esac\nexec ${git} "$@"\n`;
  rmSync(join(fleet.bin, "git"), { force: true });
  writeFileSync(join(fleet.bin, "git"), script, { mode: 0o755 });

  writeFileSync(full, "worktree add");
  await add("api");
  await start();
  await expect.poll(() => existsSync(met)).toBe(true);
  rmSync(full);
  await finish("api");
  await becomes("api", "review");

  writeFileSync(full, "commit-tree");
  await start(true);
  await expect
    .poll(() => readFileSync(join(fleet.state, "daemon.log"), "utf8"))
    .toMatch(/a step of an? (item|landing)/);
  expect((await get("api")).state).toBe("landing");
  rmSync(full);
  expect((await becomes("api", "landed")).commit).toBe(main.git("rev-parse", "HEAD"));
});
