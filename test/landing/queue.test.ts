import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECK, PROJECT, startLanding } from "./rig.ts";

test("work lands in order on trees that were checked, and a failure holds up nothing", {
  timeout: 180_000,
}, async () => {
  const { fleet, main, idleIn, lines, land, refusal } = await startLanding();
  (await idleIn("api")).write({ left: "", "a.txt": "api\n" });
  const web = (await idleIn("web")).write({ right: "" });
  (await idleIn("clash")).commit({ "a.txt": "clash\n" });
  (await idleIn("docs")).commit({ docs: "" });
  main.commit({ later: "" });
  main.write({ mine: "mine", "check.sh": "exit 1" }).git("add", "mine");

  const together = await fleet.json(["worktree", "check", "api", "web"]);
  expect(together).toMatchObject({ status: 1, check: { passed: false, results: [{ output: "left and right\n" }] } });
  const tried = async (...names) => (await fleet.call("radar.land.check", { names })).check;
  expect(await tried("api", "docs")).toMatchObject({ passed: true, into: "main" });
  expect((await tried("api", "clash")).reason).toBe("clash conflicts with api in a.txt, so no check was run.");
  expect(web.git("status", "--porcelain")).toBe("?? right");
  expect((await refusal("radar.land", { names: ["api", "nobody"] })).code).toBe("not_found");

  const { status, landings } = await fleet.json(["land", "api", "web", "clash", "docs", "--squash", "--wait"]);
  expect(status).toBe(1);
  expect(landings).toMatchObject([
    { name: "api", state: "landed", reason: null },
    { name: "web", state: "failed", reason: expect.stringMatching(/passes alone, fails with api: .*No agent/) },
    { name: "clash", state: "failed", code: "merge_conflict" },
    { name: "docs", state: "landed", commit: main.git("rev-parse", "HEAD") },
  ]);
  const trees = main.git("log", "--format=%T").split("\n");
  expect(trees).toHaveLength(4);
  expect(lines("checked")).toEqual(expect.arrayContaining(trees.slice(0, 2)));
  expect(main.git("status", "--porcelain")).toBe(" M check.sh\nA  mine");
  expect(main.git("worktree", "list").split("\n")).toHaveLength(5);
  await fleet.agent("web").becomes({ landing: { state: "failed" }, git: { checks: { fails_with: ["api"] } } });

  expect(await land("api")).toMatchObject({ state: "landed", commit: landings[0].commit });
  await idleIn("empty");
  expect(await land("empty")).toMatchObject({ state: "failed", code: "nothing_to_merge" });
  (await idleIn("over")).write({ mine: "theirs" });
  expect(await land("over")).toMatchObject({ state: "failed", code: "uncommitted_work" });
  await fleet.call("radar.worktree.finish", { name: "docs" });
  await fleet.call("radar.worktree.remove", { name: "api" });
  expect(main.git("branch", "--list", "*/api", "*/docs")).toBe("");
  expect(main.git("rev-list", "--count", "HEAD")).toBe("4");
});

test("only the target's committed and trusted checks count", { timeout: 180_000 }, async () => {
  const { main, idleIn, land, trust } = await startLanding();
  const start = main.git("rev-parse", "HEAD");
  const api = (await idleIn("api")).write({ bad: "", ".radar.toml": '[[check]]\nrun = "true"\n' });
  expect(await land("api")).toMatchObject({ state: "failed", code: "checks_failed", redefined: [".radar.toml"] });
  api.write({ ".radar.toml": PROJECT, "check.sh": "exit 0\n" });
  expect(await land("api")).toMatchObject({ code: "checks_changed", reason: expect.stringContaining("--reviewed") });
  expect(await land("api", { tree: start })).toMatchObject({ code: "work_changed" });
  expect(await land("api", { revision: "other" })).toMatchObject({ code: "work_changed" });

  await trust(true);
  expect(await land("api")).toMatchObject({ code: "untrusted", reason: expect.stringContaining("worktree trust") });
  main.write({ ".radar.toml": '[[check]]\nrun = "true"\n' });
  await trust();
  expect(await land("api")).toMatchObject({ code: "untrusted", reason: expect.stringContaining("differs") });
  main.git("checkout", ".radar.toml");
  await trust();
  expect(main.git("rev-parse", "HEAD")).toBe(start);

  (await idleIn("harmless")).write({ "check.sh": `${CHECK}# A remark\n` });
  expect(await land("harmless")).toMatchObject({ state: "landed", redefined: ["check.sh"] });
  const late = (await idleIn("late")).write({ late: "" });
  main.commit({ bad: "" });
  expect(await land("late")).toMatchObject({ code: "base_fails", returns: 0 });
  late.write({ "check.sh": "exit 0\n" });
  expect(await land("late", { reviewed: true })).toMatchObject({ state: "landed" });

  main.commit({ ".radar.toml": '[[check]]\nrun = "sleep 60"\ntimeout = "50ms"\n' });
  await trust();
  late.write({ later: "" });
  expect((await land("late")).reason).toMatch(/timed out/);
  main.git("rm", "--quiet", ".radar.toml");
  main.commit({});
  expect(await land("late")).toMatchObject({ code: "no_checks", reason: expect.stringContaining("radar init") });
});

test("what changes while the checks run is seen before the branch moves", { timeout: 180_000 }, async () => {
  const { fleet, main, idleIn, queue, ended, hold, trust, refusal, becomes } = await startLanding();
  const during = async (name, act, more) => {
    const gate = hold();
    const queued = await queue(name, more);
    await gate.reached();
    await act();
    gate.release();
    return (await ended(queued))[0];
  };
  const api = (await idleIn("api")).write({ left: "" });
  (await idleIn("web")).write({ web: "" });
  const docs = (await idleIn("docs")).write({ docs: "" });
  expect(await during("api", () => main.commit({ right: "" }))).toMatchObject({ code: "checks_failed" });
  // Dropping that commit must not bring it back.
  const rewind = () => {
    main.git("reset", "--quiet", "--hard", "HEAD^");
  };
  expect(await during("web", rewind)).toMatchObject({ state: "landed" });
  expect(existsSync(join(main.path, "right"))).toBe(false);

  const tip = main.git("rev-parse", "HEAD");
  expect(await during("api", () => trust(true))).toMatchObject({ code: "untrusted" });
  await trust();
  const cancelled = await during("api", async () => {
    expect((await refusal("radar.worktree.remove", { name: "api", force: true })).code).toBe("landing_live");
    await queue("docs");
    docs.write({ unseen: "" });
    await fleet.call("radar.landing.cancel", { name: "api" });
  });
  expect(cancelled.state).toBe("cancelled");
  await becomes("docs", { code: "work_changed" });
  main.git("branch", "side");
  const deleted = await during("api", () => main.git("branch", "-D", "side"), { into: "side" });
  expect(deleted).toMatchObject({ state: "failed", code: "no_target" });
  main.git("branch", "side");
  expect(await during("api", () => api.write({ unchecked: "" }), { into: "side" })).toMatchObject({ state: "landed" });
  expect([main.git("rev-parse", "HEAD"), main.changed("main", "side")]).toEqual([tip, ["left"]]);
});

test("queued work is checked together by itself, and its rows say what collides", { timeout: 180_000 }, async () => {
  const { fleet, main, idleIn, queue, ended, hold } = await startLanding({
    "check.sh": CHECK.replace("while test", "while test -f slow && test"),
  });
  for (const name of ["slow", "left", "right", "fine"]) (await idleIn(name)).write({ [name]: name });
  const gate = hold();
  const queued = await queue(["slow", "left", "right", "fine"]);
  await fleet.agent("left").becomes({ git: { checks: { note: "passes alone, fails with right" } } });
  await fleet.agent("fine").becomes({ landing: { state: "queued" }, git: { checks: { note: "passes alone" } } });
  expect((await fleet.radar(["ls"])).stdout).toContain("passes alone, fails with left");
  gate.release();
  expect((await ended(queued)).map(({ state }) => state)).toEqual(["landed", "landed", "failed", "landed"]);
  expect(existsSync(join(main.path, "right"))).toBe(false);
});
