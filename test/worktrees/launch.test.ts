import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Folder, makeRepository, startRepository } from "./repo.ts";

test("a launch gets its own branch outside the checkout, with ignored files, and set-up only once trusted", async () => {
  const settings = '\ufeff[Worktree]\r\ncopy = ["*.local"]\r\nsetup = "echo $FROM_SHELL > ran.local"\r\n';
  const { fleet, main, branchOff } = startRepository({
    "sub/a": "a",
    ".gitignore": "*.local\n",
    ".radar.toml": settings,
  });
  main.write({ "sub/env.local": "secret", "stray.txt": "mine" });
  const launched = await fleet.radar(["launch", "claude", "--name", "api", "--worktree"], {
    cwd: join(main.path, "sub"),
  });
  expect(launched.stderr).toContain("radar worktree trust");
  const agent = await fleet
    .agent("api")
    .becomes({ workspace: "project", git: { branch: "radar/api", base: "main", files: 0 } });
  expect(agent.cwd).toBe(join(agent.git.root, "sub"));
  expect((await fleet.call("radar.workspace.list")).workspaces).toMatchObject([{ name: "project", cwd: main.path }]);
  expect(agent.cwd.startsWith(main.path)).toBe(false);
  expect(readdirSync(agent.git.root).sort()).toEqual([".git", ".gitignore", ".radar.toml", "sub"]);
  expect(new Folder(fleet, agent.cwd).read("env.local")).toBe("secret");

  expect((await fleet.ok(["worktree", "trust"])).project.trusted).toBe(true);
  const web = await branchOff("web", {
    args: ["--branch", "feature/web"],
    env: { FROM_SHELL: "yes", GIT_DIR: "/nowhere" },
  });
  expect([web.read("ran.local"), web.git("branch", "--show-current")]).toEqual(["yes\n", "feature/web"]);

  main.write({ ".radar.toml": '[worktree]\nsetup = "touch ran.local; echo broken; exit 3"' });
  expect(existsSync(join((await branchOff("changed")).path, "ran.local"))).toBe(false);
  await fleet.call("radar.worktree.trust", { cwd: main.path });
  const { error } = await fleet.json(["launch", "claude", "--name", "bad", "--worktree"]);
  expect(error).toEqual({ code: "setup_failed", message: expect.stringMatching(/status 3.*broken/s) });
  expect(main.git("branch", "--format=%(refname:short)")).toBe("feature/web\nmain\nradar/api\nradar/changed");
  expect(readdirSync(join(web.path, "..")).sort()).toEqual(["api", "changed", "web"]);
  expect(await fleet.agents()).toHaveLength(3);
});

test("bad input is refused by name, and odd repositories work", async () => {
  const { fleet, main, refusal } = startRepository();
  await fleet.startDaemon();
  const asking = (cwd, worktree = {}, name = undefined) => ({
    kind: "sleep",
    args: ["600"],
    cwd,
    env: fleet.env,
    worktree,
    name,
  });
  const launch = async (...args) => {
    const { agent, notes } = await fleet.call("radar.agent.launch", asking(...args));
    return Object.assign(new Folder(fleet, agent.cwd), { name: agent.name, notes });
  };
  const empty = makeRepository(fleet, join(fleet.home, "empty"), null);
  const misspelt = makeRepository(fleet, join(fleet.home, "misspelt"), { ".radar.toml": "[worktree]\nsetpu = 'x'" });
  for (const [cwd, worktree, code, words] of [
    [fleet.bin, {}, "not_a_repository", "git init"],
    [empty.path, {}, "no_commits", "Commit first"],
    [misspelt.path, {}, "bad_project_file", 'Did you mean "setup"'],
    [main.path, { branch: "main" }, "branch_taken", "exists already"],
    [main.path, { branch: "main/x" }, "branch_taken", "existing branch main"],
    [main.path, { branch: "a b" }, "bad_branch", '"a b"'],
    [main.path, { branch: "--force" }, "bad_branch", "--force"],
    [main.path, { base: "--all" }, "bad_ref", "--all"],
    [main.path, { base: "nope" }, "bad_ref", "nope"],
  ]) {
    expect(await refusal("radar.agent.launch", asking(cwd, worktree))).toEqual({
      code,
      message: expect.stringContaining(words),
    });
  }
  expect(await fleet.call("radar.worktree.list")).toEqual({ worktrees: [] });
  expect(main.git("branch")).toBe("* main");

  const mergesBack = async (work, repository, into = undefined) => {
    work.write({ "new 'é\n$(x).txt": "new\n" });
    const { diff } = await fleet.call("radar.worktree.diff", { name: work.name });
    expect(diff.files).toMatchObject([{ path: "new 'é\n$(x).txt", added: 1 }]);
    await fleet.call("radar.worktree.merge", { name: work.name, into });
    expect(repository.git("show", "main:new 'é\n$(x).txt")).toBe("new");
    await fleet.call("radar.worktree.remove", { name: work.name });
    expect(existsSync(work.path)).toBe(false);
  };

  const odd = makeRepository(fleet, join(fleet.home, `it's: "my"\n\\app #S;`));
  odd.git("branch", "radar");
  symlinkSync(odd.path, join(fleet.home, "link"));
  const oddWork = await launch(join(fleet.home, "link"), {}, "é..x.lock");
  expect(oddWork.git("branch", "--show-current")).toBe("radar-é-.x-lock");
  await mergesBack(oddWork, odd);

  main.git("clone", "--quiet", "--bare", ".", "../bare.git");
  const bare = new Folder(fleet, join(fleet.home, "bare.git"));
  bare.git("worktree", "add", "--quiet", "-b", "mine", "../mine");
  await mergesBack(await launch(bare.path), bare);
  (await launch(join(fleet.home, "mine"), {}, "beside")).write({ "b.txt": "b" });
  expect((await fleet.call("radar.worktree.merge", { name: "beside" })).merge.into).toBe("mine");
  expect(new Folder(fleet, join(fleet.home, "mine")).read("b.txt")).toBe("b");

  main.git("checkout", "--quiet", "--detach");
  const detached = await launch(main.path);
  expect(await refusal("radar.worktree.merge", { name: detached.name })).toMatchObject({ code: "no_target" });
  await mergesBack(detached, main, "main");
});

test("submodules are named, and work inside one is never lost without force", async () => {
  const { fleet, main, refusal } = startRepository();
  const library = makeRepository(fleet, join(fleet.home, "library"));
  const local = ["-c", "protocol.file.allow=always", "submodule", "--quiet"];
  main.git(...local, "add", library.path, "lib");
  main.commit({});
  const launched = await fleet.radar(["launch", "claude", "--name", "api", "--worktree"]);
  expect(launched.stderr).toContain("git submodule update --init");
  const work = new Folder(fleet, (await fleet.agent("api").get()).cwd);
  work.git(...local, "update", "--init");
  const inner = new Folder(fleet, join(work.path, "lib")).write({ "b.txt": "b" });
  expect(await refusal("radar.worktree.merge", { name: "api" })).toMatchObject({ code: "dirty_submodule" });
  inner.commit({});
  await fleet.call("radar.worktree.merge", { name: "api" });
  expect((await refusal("radar.worktree.remove", { name: "api" })).message).toContain(
    "unpushed commits of 1 submodule (lib)",
  );
  inner.git("push", "--quiet", "origin", "HEAD:refs/heads/more");

  // A repository that was committed with no entry in .gitmodules.
  makeRepository(fleet, join(work.path, "nested"));
  work.commit({});
  const keeping = { name: "api", keep_branch: true };
  expect((await refusal("radar.worktree.remove", keeping)).message).toContain("1 submodule (nested)");
  work.git("reset", "--quiet", "--hard", "HEAD^");
  rmSync(join(work.path, "nested"), { recursive: true });
  await fleet.call("radar.worktree.remove", { name: "api" });
  expect(existsSync(work.path)).toBe(false);
});
