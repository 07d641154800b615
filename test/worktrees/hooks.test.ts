// The user's git hooks, in layouts that a new worktree lacks.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { startRepository } from "./repo.ts";

const NO_BAD_FILE =
  'git symbolic-ref -q HEAD && ! git diff --cached --name-only | grep bad || { echo "no bad files"; exit 1; }';
const stopped = (words) => ({ code: "hook_failed", message: expect.stringContaining(words) });

test("hooks in an ignored folder judge every way that work lands", async () => {
  const { fleet, main, idleIn, refusal } = startRepository({ "a.txt": "a\n", ".gitignore": "node_modules\n" });
  await fleet.startDaemon();
  const remote = main.publish();
  main.write({ ".husky/_/.gitignore": "*" }).git("config", "core.hooksPath", ".husky/_");
  main.executable("node_modules/.bin/lint", NO_BAD_FILE);
  // As lint-staged does.
  main.executable(".husky/_/pre-commit", "unset GIT_DIR GIT_WORK_TREE; lint");
  main.executable(".husky/_/commit-msg", '! grep WIP "$1" && printf "\\nChecked: yes\\n" >> "$1"');
  main.executable(".husky/_/pre-push", 'echo "not today"; exit 1');
  const merging = (options = {}) => refusal("radar.worktree.merge", { name: "api", ...options });
  const api = (await idleIn("api")).write({ "bad.txt": "bad\n" });
  expect(await merging()).toEqual(stopped("no bad files"));
  // No hook is there to stop the agent's own commit.
  api.commit({}, "WIP");
  for (const squash of [false, true]) expect(await merging({ squash })).toEqual(stopped("no bad files"));
  expect((await fleet.json(["worktree", "pr", "api"])).error).toEqual(stopped("no bad files"));

  api.git("mv", "bad.txt", "good.txt");
  api.git("commit", "--quiet", "--amend", "--no-edit");
  expect(await merging()).toEqual(stopped("commit-msg"));
  api.git("commit", "--quiet", "--amend", "-m", "Add good");
  expect((await fleet.json(["worktree", "pr", "api"])).error.message).toContain("not today");
  expect([main.git("log", "--format=%s"), remote.git("branch", "--list", "radar/*")]).toEqual(["First", ""]);
  await fleet.ok(["worktree", "merge", "api", "--squash"]);
  expect(main.git("log", "-1", "--format=%B")).toBe("Add good\n\nChecked: yes");

  api.commit({ "more.txt": "more\n" });
  api.executable("node_modules/tool/check", 'echo "its own tool"; exit 1');
  main.executable(".husky/_/pre-merge-commit", "node_modules/tool/check");
  expect(await merging()).toEqual(stopped("its own tool"));
  expect(api.read("node_modules/tool/check")).toContain("its own tool");
  api.commit({ "bad.txt": "bad\n" });
  rmSync(api.path, { recursive: true });
  expect(await merging({ squash: true })).toEqual(stopped("no bad files"));
  await fleet.ok(["worktree", "merge", "api", "--no-verify"]);
  expect(main.read("bad.txt")).toBe("bad\n");
  expect([main.git("branch", "--list", "radar-*"), main.git("worktree", "list").split("\n").length]).toEqual(["", 2]);
});

test("what a hook rewrites is shown before it is merged, and the agent cannot turn a hook off", async () => {
  const { fleet, main, idleIn, refusal } = startRepository();
  await fleet.startDaemon();
  main.executable("hooks/pre-commit", `${NO_BAD_FILE}\necho tidy > b.txt; git add b.txt`);
  main.commit({});
  main.git("config", "core.hooksPath", "hooks");
  const api = (await idleIn("api")).write({ "b.txt": "untidy\n" });
  const rewritten = { code: "work_changed", message: expect.stringContaining("b.txt") };
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(rewritten);
  api.write({ "b.txt": "untidy\n" }).git("commit", "--quiet", "--all", "--no-verify", "-m", "Untidy");
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(rewritten);
  await fleet.call("radar.worktree.merge", { name: "api" });
  expect(main.read("b.txt")).toBe("tidy\n");

  api.write({ "hooks/pre-commit": "#!/bin/sh\n", "bad.txt": "" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(stopped("no bad files"));
  main.git("config", "--unset", "core.hooksPath");
  main.executable(".git/hooks/pre-commit", `echo "Can't find lefthook in PATH"`);
  for (const _again of [1, 2])
    expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(stopped("Can't find lefthook"));
});

test("a hook that finds the files from its own path checks the agent's", async () => {
  const { fleet, main, idleIn, refusal } = startRepository({ ".gitignore": "tools\n" });
  await fleet.startDaemon();
  main.executable("tools/hooks/pre-commit", 'cd "$(dirname "$0")/../.." && ! ls bad.txt');
  main.git("config", "core.hooksPath", "tools/hooks");
  (await idleIn("api")).write({ "bad.txt": "" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(stopped("bad.txt"));
});

test("lefthook runs with settings that are not committed", async ({ skip }) => {
  const lefthook = findProgram("lefthook", process.env.PATH);
  skip(!lefthook, "lefthook is not installed");
  const { fleet, main, idleIn, refusal } = startRepository();
  await fleet.startDaemon();
  main.write({ "lefthook.yml": "pre-commit:\n  commands:\n    tidy:\n      run: '! grep -H bad {staged_files}'\n" });
  execFileSync(lefthook, ["install"], { cwd: main.path, env: fleet.env });
  const api = await idleIn("api");
  api.commit({ "b.txt": "bad\n" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(stopped("b.txt:bad"));
  main.write({ "lefthook-local.yml": "{}" });
  api.write({ "b.txt": "good\n" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(stopped("lefthook-local.yml"));
  rmSync(join(main.path, "lefthook-local.yml"));
  await fleet.call("radar.worktree.merge", { name: "api", squash: true });
  expect(main.read("b.txt")).toBe("good\n");
});

test("a new daemon clears away the spare checkout of one that died during a hook", async () => {
  const { fleet, main, idleIn } = startRepository();
  await fleet.startDaemon();
  (await idleIn("api")).commit({ "b.txt": "b\n" });
  main.executable(
    ".git/hooks/pre-commit",
    `while kill -0 ${fleet.daemonRecord().pid}; do touch ~/held; sleep 0.1; done`,
  );
  const merging = fleet.call("radar.worktree.merge", { name: "api" }).catch(() => {});
  await expect.poll(() => existsSync(join(fleet.home, "held"))).toBe(true);
  const traces = () => main.git("worktree", "list") + main.git("branch");
  await fleet.killDaemon();
  await merging;
  expect(traces()).toContain("radar-merging-");
  await fleet.startDaemon();
  await expect.poll(traces).not.toContain("radar-merging-");
});
