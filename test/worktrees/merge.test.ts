import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder, LINES, startRepository } from "./repo.ts";

test("a merge is tried first, spares the user's work, and hands its conflicts to the agent", async () => {
  const { fleet, main, branchOff, refusal } = startRepository({
    "a.txt": LINES,
    "b.txt": "b\n",
    ".gitignore": "*.local\n",
  });
  const [api, web] = await Promise.all([branchOff("api"), branchOff("web")]);
  api.commit({ "a.txt": LINES.replace("line 2\n", "two\n") }, "Spell two");
  api.write({ "new.txt": "new\n" });
  web.write({ "a.txt": LINES.replace("line 2\n", "deux\n") });
  const state = () => [
    main.git("for-each-ref"),
    main.git("diff"),
    main.git("diff", "--cached"),
    ...[main, api, web].map((one) => one.git("status", "--short")),
  ];
  const refusedUntouched = async (name, code, words) => {
    const before = state();
    expect(await refusal("radar.worktree.merge", { name })).toEqual({ code, message: expect.stringContaining(words) });
    expect(state()).toEqual(before);
  };

  main.write({ "new.txt": "mine\n" });
  await refusedUntouched("api", "uncommitted_work", "new.txt");
  rmSync(join(main.path, "new.txt"));
  await fleet.call("radar.agent.prompt", { agent: "api", text: "[hang]" });
  await fleet.agent("api").becomes("working");
  await refusedUntouched("api", "agent_working", "radar agent wait api");
  await fleet.agent("api").order({ finish: {} });
  await fleet.agent("api").becomes("done");

  main.write({ "b.txt": "staged\n" }).git("add", "b.txt");
  main.write({ "b.txt": "unstaged\n", "notes.txt": "mine\n" });
  const { merge } = await fleet.ok(["worktree", "merge", "api", "--squash"]);
  expect(merge).toMatchObject({ into: "main", how: "squash", files: 2, uncommitted: 1 });
  // Its first prompt is its title.
  expect(main.git("log", "--format=%s")).toBe("[hang]\nFirst");
  expect([main.read("new.txt"), main.read("b.txt"), main.git("show", ":b.txt")]).toEqual([
    "new\n",
    "unstaged\n",
    "staged",
  ]);
  expect(main.git("status", "--short")).toBe("MM b.txt\n?? notes.txt");
  await fleet.agent("api").becomes({ git: { files: 0, collisions: [] } });
  await fleet.agent("web").becomes({ git: { base_conflicts: ["a.txt"] } });

  await refusedUntouched("web", "merge_conflict", "a.txt");
  await fleet.ok(["worktree", "merge", "web", "--send-conflicts"]);
  expect(await fleet.agent("web").prompts()).toEqual([expect.stringMatching(/into main.*- a\.txt/s)]);

  // More work on the very line that was squashed, and then on a file that the user ignores.
  api.commit({ "a.txt": LINES.replace("line 2\n", "TWO\n") });
  expect((await fleet.call("radar.worktree.merge", { name: "api" })).merge.how).toBe("merge");
  expect(main.read("a.txt")).toContain("TWO");
  expect((await fleet.call("radar.worktree.merge", { name: "api" })).merge.how).toBe("already");
  api.write({ "env.local": "theirs" }).git("add", "--force", "env.local");
  api.commit({});
  main.write({ "env.local": "mine" });
  await refusedUntouched("api", "checkout_busy", "env.local");
  expect(main.read("env.local")).toBe("mine");
});

test("removal loses nothing without force, and never touches what Radar did not make", async () => {
  const { fleet, main, branchOff, refusal } = startRepository();
  const remove = (name, options = {}) => fleet.call("radar.worktree.remove", { name, ...options });
  main.git("worktree", "add", "--quiet", "../theirs");
  const theirs = new Folder(fleet, join(fleet.home, "theirs"));
  const [dirty, detached, deleted] = await Promise.all([
    ...["dirty", "detached", "deleted"].map((name) => branchOff(name)),
    fleet.launch("home"),
    fleet.launch("guest", { cwd: theirs.path }),
  ]);

  for (const [name, folder] of [
    ["home", main],
    ["guest", theirs],
  ]) {
    folder.write({ "mine.txt": "mine" });
    expect(await refusal("radar.worktree.remove", { name, force: true })).toMatchObject({ code: "not_radar_worktree" });
    await fleet.ok(["stop", name, "--yes"]);
    await fleet.call("radar.agent.forget", { agent: name });
    expect(await refusal("radar.worktree.remove", { name: folder.path, force: true })).toMatchObject({
      code: "not_found",
    });
    expect([folder.read("mine.txt"), folder.read("a.txt")]).toEqual(["mine", LINES]);
  }

  const commit = detached.commit({ "b.txt": "b" }, "Only here");
  detached.git("checkout", "--quiet", "--detach", "main");
  const { stdout } = await fleet.radar(["worktree", "remove", "detached"]);
  expect(stdout).toMatch(/radar\/detached is kept: it still holds 1 unmerged commit \(\w+ Only here\)/);
  expect([main.git("rev-parse", "radar/detached"), existsSync(detached.path)]).toEqual([commit, false]);

  await fleet.launch("lodger", { cwd: dirty.path });
  expect(await refusal("radar.worktree.remove", { name: "dirty", force: true })).toMatchObject({
    code: "worktree_in_use",
  });
  expect(await fleet.agent("lodger").lookedAt()).toBe("idle");
  await fleet.call("radar.agent.stop", { agent: "lodger" });

  main.git("config", "status.showUntrackedFiles", "no");
  dirty.commit({ "b.txt": "b" }, "Add b");
  dirty.write({ "a.txt": "changed", "c.txt": "c" });
  expect(await refusal("radar.worktree.remove", { name: "dirty" })).toEqual({
    code: "would_lose_work",
    message: expect.stringMatching(
      /1 uncommitted file \(a\.txt\); 1 untracked file \(c\.txt\); 1 unmerged commit \(\w+ Add b\)/,
    ),
  });
  expect(await fleet.agent("dirty").lookedAt()).toBe("idle");
  await fleet.call("radar.agent.stop", { agent: "dirty" });
  for (const agent of ["dirty", "lodger"]) await fleet.call("radar.agent.forget", { agent });
  await fleet.killDaemon();
  expect((await fleet.ok(["worktree", "diff", "dirty"])).diff.files).toHaveLength(3);
  expect((await remove("dirty", { force: true })).worktree).toMatchObject({
    branch_deleted: true,
    losses: { length: 3 },
  });
  expect([existsSync(dirty.path), main.git("branch", "--list", "radar/dirty")]).toEqual([false, ""]);

  const kept = deleted.commit({ "d.txt": "d\n" });
  rmSync(join(deleted.path, ".git"));
  expect(await refusal("radar.worktree.merge", { name: "deleted" })).toMatchObject({ code: "worktree_broken" });
  expect((await refusal("radar.worktree.remove", { name: "deleted" })).message).toContain("git worktree repair");
  rmSync(deleted.path, { recursive: true });
  expect((await fleet.call("radar.worktree.list")).worktrees).toMatchObject([
    { name: "deleted", missing: true, added: 1 },
  ]);
  expect((await remove("deleted")).worktree.notes[0]).toContain("radar/deleted is kept");
  expect(main.git("rev-parse", "radar/deleted")).toBe(kept);
  expect(main.git("worktree", "list").split("\n")).toHaveLength(2);
});

test("pr pushes the branch and hands over to gh, and a squash made elsewhere counts as merged", async () => {
  const { fleet, main, branchOff } = startRepository();
  const api = (await branchOff("api")).write({ "b.txt": "b" });
  const pr = (...args) => fleet.json(["worktree", "pr", "api", ...args]);
  expect((await pr()).error.code).toBe("no_remote");
  main.git("clone", "--quiet", "--bare", ".", "../remote.git");
  main.git("remote", "add", "origin", join(fleet.home, "remote.git"));
  expect((await pr()).error).toEqual({ code: "nothing_to_push", message: expect.stringContaining("--commit") });

  fleet.script("gh", 'echo "$*" > "$HOME/gh.log"; echo https://example.invalid/pull/1');
  expect((await pr("--commit", "Add b", "--", "--draft", "--fill")).pr).toMatchObject({
    url: "https://example.invalid/pull/1",
  });
  expect(new Folder(fleet, fleet.home).read("gh.log")).toBe("pr create --head radar/api --base main --draft --fill\n");
  expect(main.git("ls-remote", "origin", "radar/api")).toContain(api.git("rev-parse", "HEAD"));

  main.commit({ "b.txt": "b" }, "Add b (#1)");
  expect((await fleet.ok(["worktree", "remove", "api"])).worktree).toMatchObject({ losses: [], branch_deleted: true });
  for (const again of [
    ["start", "api"],
    ["launch", "claude", "--name", "api"],
  ]) {
    const { message } = (await fleet.json(again)).error;
    expect(message).toContain("radar agent forget api");
    expect(message).not.toMatch(/--cwd|radar start/);
  }
});
