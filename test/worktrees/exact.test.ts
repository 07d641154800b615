// A merge or a pull request brings whole work, and just what the diff shows.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startRepository } from "./repo.ts";

test("nothing is merged or pushed while git is halfway, in the worktree or in the target", async () => {
  const { fleet, main, idleIn, refusal } = startRepository({ "a.txt": "a\n" });
  await fleet.startDaemon();
  main.git("checkout", "--quiet", "-b", "other");
  main.commit({ "a.txt": "other\n" });
  main.commit({ "o.txt": "o\n" });
  const patch = main.git("format-patch", "-1", "other^", "-o", fleet.home);
  main.git("checkout", "--quiet", "main");
  const tip = main.commit({ "a.txt": "main\n" });
  const api = await idleIn("api");
  api.commit({ "b.txt": "b\n" });
  api.commit({ "c.txt": "c\n" });
  const resolve = (folder) => folder.write({ "a.txt": "both\n" }).git("add", "a.txt");
  const stops = {
    rebase: (one) => one.gitStops("rebase", "--quiet", "--exec", "false", "HEAD^"),
    merge: (one) => [one.gitStops("merge", "other"), resolve(one)],
    "cherry-pick": (one) => [one.gitStops("cherry-pick", "other^"), resolve(one)],
    revert: (one) => one.git("revert", "--no-commit", "HEAD"),
    am: (one) => one.gitStops("am", patch),
    bisect: (one) => [one.git("bisect", "start"), one.git("checkout", "--quiet", "--detach")],
  };
  for (const [folder, code] of [
    [api, "unfinished_operation"],
    [main, "checkout_busy"],
  ]) {
    for (const [command, stop] of Object.entries(stops)) {
      stop(folder);
      const refused = { code, message: expect.stringContaining(`middle of a git ${command}`) };
      expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(refused);
      if (folder === api) expect(await refusal("radar.worktree.prepare_push", { name: "api" })).toEqual(refused);
      folder.git(command, command === "bisect" ? "reset" : "--abort");
    }
  }
  main.gitStops("cherry-pick", "--no-commit", "other^");
  expect((await refusal("radar.worktree.try_merge", { name: "api" })).message).toContain("has conflicts in a.txt");
  // Between two picks, only the list of those to come is left.
  api.gitStops("cherry-pick", "other^", "other");
  api.commit({ "a.txt": "both\n" });
  expect((await refusal("radar.worktree.merge", { name: "api" })).code).toBe("unfinished_operation");
  expect(main.git("rev-parse", "HEAD")).toBe(tip);
});

test("a blocked agent refuses a merge, a commit and a removal", async () => {
  const { fleet, main, branchOff, refusal } = startRepository();
  const api = await branchOff("api");
  api.commit({ "half.txt": "half\n" });
  await fleet.call("radar.agent.prompt", { agent: "api", text: "[shell]" });
  await fleet.agent("api").becomes("blocked");
  const refused = { code: "agent_working", message: expect.stringContaining("api is blocked") };
  expect(await refusal("radar.worktree.merge", { name: "api" })).toEqual(refused);
  expect(await refusal("radar.worktree.remove", { name: "api", keep_branch: true })).toEqual(refused);
  api.write({ "more.txt": "more\n" });
  expect(await refusal("radar.worktree.prepare_push", { name: "api", message: "More" })).toEqual(refused);
  expect([main.git("log", "--format=%s"), await fleet.agent("api").lookedAt()]).toEqual(["First", "blocked"]);
  await fleet.call("radar.worktree.remove", { name: "api", force: true });
});

test("commits that the base has dropped, or the target never had, do not come along", async () => {
  const { fleet, main, idleIn, refusal } = startRepository();
  await fleet.startDaemon();
  const remote = main.publish();
  main.git("branch", "release");
  const secret = main.commit({ "secret.txt": "secret\n" });
  const names = ["squashed", "plain", "aside", "pushed", "tangled"];
  const [squashed, plain, aside, pushed, tangled] = await Promise.all(names.map((name) => idleIn(name)));
  const bringsOnly = async (name, files, options = {}) => {
    const target = options.into ?? "main";
    const before = main.git("rev-parse", target);
    const { diff } = await fleet.call("radar.worktree.diff", { name });
    const { merge } = await fleet.call("radar.worktree.merge", { name, ...options });
    expect([diff.files.map(({ path }) => path), main.changed(before, target)]).toEqual([files, files]);
    expect(main.git("rev-list", target)).not.toContain(secret);
    return merge.how;
  };
  const unshown = async (words) => {
    const { error } = await fleet.json(["worktree", "pr", "pushed"]);
    expect(error).toEqual({ code: "unshown_commits", message: expect.stringContaining(words) });
    expect(remote.git("branch", "--list", "radar/*")).toBe("");
  };

  aside.commit({ "aside.txt": "a" });
  await bringsOnly("aside", ["aside.txt"], { into: "release" });
  pushed.commit({ "pushed.txt": "p" });
  await unshown("Push main first");

  main.git("reset", "--quiet", "--hard", "HEAD^");
  await unshown(`git rebase --onto origin/main ${secret.slice(0, 12)}`);
  pushed.git("rebase", "--quiet", "--onto", "origin/main", secret);
  await fleet.ok(["worktree", "pr", "pushed"]);
  expect(remote.changed("main", "radar/pushed")).toEqual(["pushed.txt"]);
  // Its merge into another branch has not taken it out of the diff.
  await bringsOnly("aside", ["aside.txt"]);

  squashed.write({ "one.txt": "1" });
  await bringsOnly("squashed", ["one.txt"], { squash: true });
  squashed.commit({ "one.txt": "one" });
  await bringsOnly("squashed", ["one.txt"]);
  expect((await fleet.call("radar.worktree.merge", { name: "squashed" })).merge.how).toBe("already");

  plain.write({ "two.txt": "2" }).git("add", "two.txt");
  plain.git("commit", "--quiet", "--author", "Ann <ann@example.com>", "-m", "Add two");
  plain.write({ "three.txt": "3" });
  expect(await bringsOnly("plain", ["three.txt", "two.txt"])).toBe("rebase");
  expect(main.git("log", "-2", "--format=%an: %s")).toBe("Test: Work of plain\nAnn: Add two");
  expect((await fleet.call("radar.worktree.remove", { name: "plain" })).worktree.branch_deleted).toBe(true);

  tangled.commit({ "four.txt": "4" });
  tangled.git("merge", "--quiet", "--no-edit", "main");
  tangled.git("rm", "--quiet", "secret.txt");
  expect((await refusal("radar.worktree.merge", { name: "tangled" })).code).toBe("base_rewritten");
  await bringsOnly("tangled", ["four.txt"], { squash: true });

  const ahead = await idleIn("ahead", { base: secret });
  ahead.write({ "five.txt": "5" });
  const { revision } = (await fleet.call("radar.worktree.try_merge", { name: "ahead" })).merge;
  ahead.write({ "five.txt": "five" });
  expect((await refusal("radar.worktree.merge", { name: "ahead", revision })).code).toBe("work_changed");
  await bringsOnly("ahead", ["five.txt"]);
});

test("the commits that a merge makes are signed if the user's are", async ({ skip }) => {
  const { fleet, main, idleIn } = startRepository();
  const key = join(fleet.home, "key");
  skip(
    spawnSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]).status !== 0,
    "ssh-keygen is not installed",
  );
  for (const setting of [
    ["gpg.format", "ssh"],
    ["user.signingKey", key],
    ["commit.gpgSign", "true"],
  ])
    main.git("config", ...setting);
  await fleet.startDaemon();
  const api = (await idleIn("api")).write({ "b.txt": "b" });
  await fleet.call("radar.worktree.merge", { name: "api", squash: true });
  for (const one of [main, api]) expect(one.git("cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE");
});
