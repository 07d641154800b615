import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { SCRIPTED } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { Folder } from "../worktrees/repo.ts";
import { startRuns, UNTIL_FIXED } from "./rig.ts";

test("a Run goes on after the daemon is killed while it prepares, launches, prompts, checks and accepts", async () => {
  const { fleet, main, target } = startRuns();
  // Each step kills this installation's daemon, the first time that it is taken.
  fleet.script(
    "crash",
    `mkdir "$HOME/crashed-$1" 2>/dev/null && kill -9 "$(sed 's/.*"pid": *\\([0-9]*\\).*/\\1/' ${fleet.state}/daemon.json)"`,
  );
  const git = findProgram("git", "/usr/bin:/bin");
  fleet.script(
    "git",
    `case "$*" in *"worktree add"*) ${git} "$@"; crash prepare; exit 0;; *"update-ref refs/radar/versions"*) crash accept && exit;; esac; exec ${git} "$@"`,
  );
  fleet.script(
    "claude",
    `crash launch; echo done > work; mkdir -p "$HOME/real"; ln -sf ${SCRIPTED} "$HOME/real/claude"; exec "$HOME/real/claude" "$@"`,
  );
  const check =
    'if test -d "$HOME/crashed-check"; then test "$MODE"; else echo $$ > "$HOME/pid"; crash check; sleep 600; fi';
  const file = target(
    `goal = "Fix it"\nagent = "claude"\nrounds = 1\nenv = { MODE = 1, SCRIPTED_QUIRKS = "slow-enter=1000" }\n[[check]]\nrun = '${check}'`,
  );
  const waited = fleet.json(["run", "start", file, "--wait"], {
    env: { FROM_SHELL: "yes" },
  });

  // Between the paste and an Enter that is taken.
  const pasted = async () => fleet.agent((await fleet.agents())[0].name).input();
  await expect.poll(() => pasted().catch(() => ""), { timeout: 40_000 }).toContain("Fix it");
  await fleet.killDaemon();
  const { status, run } = await waited;
  expect([status, run.attempts]).toMatchObject([0, [{ sessions: [{}], rounds: [{ passed: true }] }]]);
  expect(run.notes).toEqual([expect.stringContaining("missing now: FROM_SHELL")]);
  expect((await fleet.ok(["run", "accept", run.id])).run.version).toMatchObject({ number: 1 });

  expect(readdirSync(fleet.home).filter((name) => name.startsWith("crashed-"))).toHaveLength(4);
  const [agent, ...others] = await fleet.agents();
  expect([await fleet.agent(agent.name).prompts(), others]).toEqual([[expect.stringContaining("Fix it")], []]);
  expect(main.git("worktree", "list").split("\n")).toHaveLength(2);
  expect(main.git("for-each-ref", "refs/radar/versions").split("\n")).toHaveLength(1);
  expect(isAlive(Number(new Folder(fleet, fleet.home).read("pid")))).toBe(false);
});

test("a closed pane or a dead tmux cancels nothing and costs no round, and cancelling keeps the Draft", async () => {
  const { fleet, start, refusal } = startRuns();
  const run = await start(`goal = "[hang]"\nagent = "claude"\nrounds = 1\n${UNTIL_FIXED}`);
  const [agent, draft] = await run.atWork();
  draft.write({ half: "done" });
  fleet.tmux("radar", "kill-pane", "-t", (await agent.get()).location.pane.split(":").at(-1));
  await run.becomes({
    state: "coding",
    attempts: [{ waiting_for: expect.stringContaining(`radar start ${agent.name}`) }],
  });
  await fleet.killServer("radar");
  await run.becomes({ state: "coding", runtime: "down", progress: expect.stringMatching(/^tmux is down/) });

  await fleet.ok(["start", agent.name]);
  await run.atWork();
  await fleet.call("radar.agent.interrupt", { agent: agent.name });
  await run.becomes({
    runtime: "up",
    attempts: [{ rounds: [], waiting_for: expect.stringContaining("was interrupted") }],
  });
  expect(await fleet.json(["run", "wait", run.id, "--timeout", "1"])).toMatchObject({
    status: 1,
    run: { state: "coding" },
  });
  expect(await refusal("radar.run.forget", { run: run.id })).toMatchObject({ code: "run_live" });

  expect((await fleet.ok(["run", "cancel", run.id])).run.state).toBe("cancelled");
  expect([(await agent.get()).state, existsSync(join(draft.path, "half"))]).toEqual(["exited", true]);
  await fleet.call("radar.run.forget", { run: run.id });
  expect(await fleet.call("radar.run.list")).toEqual({ runs: [] });
});

test("a Target that cannot run is refused before anything is made, and one whose agent dies at once fails", async () => {
  const { fleet, main, start, refusal } = startRuns();
  fleet.script("broken", "exit 3");
  const broken = await start(`goal = "x"\nagent = "broken"\n${UNTIL_FIXED}`);
  for (const [target, cwd, code] of [
    ['goal = "x"\nagent = "claude"', main.path, "bad_target"],
    [`goal = "x"\nagent = "cluade"\n${UNTIL_FIXED}`, main.path, "no_such_program"],
    [`goal = "x"\nagent = "claude"\n${UNTIL_FIXED}`, fleet.bin, "not_a_repository"],
    [`goal = "x"\nagent = "claude"\nbase = "nope"\n${UNTIL_FIXED}`, main.path, "bad_ref"],
    [`goal = "x"\nagent = "claude"\nattempts = 2\norchestrator = true\n${UNTIL_FIXED}`, main.path, "bad_target"],
  ]) {
    expect(await refusal("radar.run.start", { target, file: "t.toml", cwd, env: fleet.env })).toMatchObject({ code });
  }
  expect((await broken.becomes("failed")).reason).toContain("status 3");
  expect((await fleet.call("radar.run.list")).runs).toHaveLength(1);
});
