// Git's less usual settings.
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Git } from "../../src/system/git/git.ts";
import { Scratch } from "../../src/system/git/scratch.ts";
import { findProgram } from "../../src/system/programs.ts";
import { startRepository } from "./repo.ts";

const wholeTree = ({ fleet, path }) =>
  Scratch.during(fleet.home, (scratch) => scratch.wholeTree(Git.at(path, fleet.env).quiet()));

test("in a sparse checkout, work outside the cone is checked and merged, and what is left out is not deleted", async () => {
  const { fleet, main, branchOff } = startRepository({ "in/a": "a", "in/old": "", "out/b": "b", "out/c é": "c" });
  main.git("sparse-checkout", "set", "--sparse-index", "in");
  const api = await branchOff("api");
  expect(existsSync(join(api.path, "out"))).toBe(false);
  rmSync(join(api.path, "in/old"));
  const tree = await wholeTree(api.write({ "out/b": "changed" }));
  expect(api.git("diff-tree", "-r", "--name-status", "HEAD", tree)).toBe("D\tin/old\nM\tout/b");

  api.write({ "new/d": "d" });
  await fleet.call("radar.worktree.merge", { name: "api" });
  expect(main.git("diff-tree", "-r", "--name-status", "HEAD^", "HEAD")).toBe("D\tin/old\nA\tnew/d\nM\tout/b");
});

test("looking runs no hook that git's settings declare", async ({ skip }) => {
  const { fleet, main } = startRepository();
  symlinkSync(findProgram("git", process.env.PATH), join(fleet.bin, "git"));
  const ran = join(fleet.home, "ran");
  main.git("config", "hook.mine.event", "post-index-change");
  main.git("config", "hook.mine.command", `touch ${ran}; :`);
  main.git("read-tree", "HEAD");
  skip(!existsSync(ran), "this git takes no hooks from its settings");
  rmSync(ran);
  await wholeTree(main);
  expect(existsSync(ran)).toBe(false);
});

test("a worktree is merged and removed where bare repositories must be named", async () => {
  const { fleet, main, branchOff } = startRepository();
  main.git("config", "--global", "safe.bareRepository", "explicit");
  const api = (await branchOff("api")).write({ added: "a" });
  await fleet.call("radar.worktree.merge", { name: "api" });
  await fleet.ok(["stop", "api"]);
  await fleet.ok(["worktree", "remove", "api"]);
  expect([existsSync(api.path), existsSync(join(main.path, "added"))]).toEqual([false, true]);
  expect(main.git("branch", "--list", "radar/*")).toBe("");
});
