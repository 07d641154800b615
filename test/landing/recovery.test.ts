import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startLanding } from "./rig.ts";

const waitOn = (name) => `while test -f "$HOME/${name}"; do touch "$HOME/held"; sleep 0.05; done`;

test("a daemon that is killed at any step lands the work once", { timeout: 180_000 }, async () => {
  const { fleet, main, idleIn, queue, ended, hold, get, lines } = await startLanding();
  main.executable(".git/hooks/pre-commit", waitOn("commit"));
  main.executable(".git/hooks/post-merge", waitOn("moved"));
  // The branch is locked by then, and has not moved.
  main.executable(
    ".git/hooks/reference-transaction",
    `test "$1" = prepared && grep -q refs/heads/main || exit 0\n${waitOn("moving")}`,
  );
  const steps = { commit: "checking", hold: "checking", moving: "merging", moved: "merging" };
  for (const [step, state] of Object.entries(steps)) {
    const names = [step, `behind-${step}`];
    for (const name of names) (await idleIn(name)).write({ [name]: name });
    const before = main.git("rev-parse", "HEAD");
    const gate = hold(step);
    const queued = await queue(names, { squash: true }, step);
    await gate.reached();
    expect([(await get(step)).state, (await get(names[1])).state]).toEqual([state, "queued"]);
    await fleet.killDaemon();
    await fleet.startDaemon();
    gate.release();
    // The caller sends its request again.
    expect((await queue(names, { squash: true }, step)).map(({ id }) => id)).toEqual(queued.map(({ id }) => id));
    const landings = await ended(queued);
    expect(landings, `${step}: ${landings[0].reason}`).toMatchObject([{ state: "landed" }, { state: "landed" }]);
    expect(main.git("rev-list", "--reverse", `${before}..HEAD`).split("\n")).toEqual(
      landings.map(({ commit }) => commit),
    );
    expect(lines("checked")).toEqual(expect.arrayContaining(main.git("log", "-2", "--format=%T").split("\n")));
    expect(main.git("status", "--porcelain")).toBe("");
  }
  expect(main.git("worktree", "list")).not.toMatch(/landing-|radar-merging/);
});

test("a failure and a conflict go back to the agent once each, across a crash, and a bounded number of times", {
  timeout: 180_000,
}, async () => {
  const { fleet, main, branchOff, idleIn, queue, ended, land, becomes } = await startLanding();
  const [folder, api] = [(await branchOff("api")).write({ bad: "", "a.txt": "api\n" }), fleet.agent("api")];
  const queued = await queue("api");
  await api.becomes({ state: "working", landing: { state: "returned" } });
  (await idleIn("web")).write({ "a.txt": "web\n" });
  expect(await land("web")).toMatchObject({ state: "landed" });
  await fleet.killDaemon();
  rmSync(join(folder.path, "bad"));
  await api.order({ finish: {} });
  await fleet.startDaemon();
  // It answers at once, and resolves nothing.
  expect(await ended(queued)).toMatchObject([{ state: "failed", code: "merge_conflict", returns: 3 }]);
  const conflict = expect.stringContaining("these files conflict:\n- a.txt");
  expect(await api.prompts()).toEqual([expect.stringContaining("> found bad"), conflict, conflict]);

  folder.write({ "a.txt": "web\n", bad: "", work: "" });
  await queue("api");
  await api.becomes("working");
  rmSync(join(folder.path, "bad"));
  await api.order({ finish: {} });
  await becomes("api", { state: "landed", returns: 1 });
  expect(existsSync(join(main.path, "work"))).toBe(true);

  folder.write({ bad: "" });
  await queue("api");
  await api.becomes("working");
  await fleet.call("radar.agent.stop", { agent: "api" });
  await becomes("api", { state: "failed", code: "no_agent" });
});
