import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { startRuns } from "./rig.ts";

const target = (goal, check, more = "rounds = 1") =>
  `goal = "${goal}"\nagent = "claude"\n${more}\n[[check]]\nrun = "${check}"\n`;

/** Starts a Run, and has its agent make these changes in its first turn. */
async function work(start, check, change, more) {
  const run = await start(target("[hang]", check, more));
  const [agent, draft] = await run.atWork();
  if (typeof change === "function") change(draft);
  else draft.write(change);
  await agent.order({ finish: {} });
  return { ...run, agent, draft };
}

test("neither an error nor an unchanged tree passes, whatever the set-up and the checks write", async () => {
  const { fleet, main, start } = startRuns();
  main.commit({ ".radar.toml": '[worktree]\nsetup = "echo made > by-setup"\n' });
  await fleet.ok(["worktree", "trust"]);
  const { pushes } = await fleet.subscribe();
  const erring = await start(target("[error 50]", "true", "rounds = 2\nenv.X = 1"));
  const idle = await start(target("Say so", "echo made > by-check", "rounds = 2"));

  const { reason, attempts } = await erring.becomes("failed");
  expect(reason).toBe("after 2 rounds, the agent's turn ended in an error: API Error: 400 scripted failure");
  const [first, second] = await fleet.agent(attempts[0].sessions[0].name).prompts();
  expect(second).toBe(first);
  expect((await idle.becomes("failed")).reason).toContain("changed no file");

  // Its last turn ended well, and the Run did not.
  const [{ name }] = (await idle.get()).attempts[0].sessions;
  await expect
    .poll(() => pushes.findLast(({ type, agent }) => type === "attention" && agent.name === name))
    .toMatchObject({ status: "failed", agent: { state: "done", detail: expect.stringContaining("Run dates failed") } });
  await fleet.call("radar.agent.prompt", { agent: name, text: "Go on" });
  await fleet.call("radar.run.forget", { run: erring.id });
  await expect.poll(async () => (await fleet.agents()).map(({ failure }) => failure)).toEqual([null, null]);
});

test("a tree passes only if a clean checkout of it does, after the project's set-up", async () => {
  const { fleet, main, start } = startRuns();
  main.commit({ ".gitignore": "build/\n*.local\n" });
  const hidden = await work(start, "test -f build/fix", { "build/fix": "x", notes: "x" }, "rounds = 2");
  await expect
    .poll(() => hidden.agent.prompts())
    .toContainEqual(expect.stringContaining("It has none of these: build/"));
  expect((await hidden.becomes("failed")).reason).toContain("failed in a clean checkout, which lacks build/");
  const linked = await work(start, "test -f fix", (draft) =>
    symlinkSync(join(draft.write({ "build/fix": "x" }).path, "build/fix"), join(draft.path, "fix")),
  );
  expect((await linked.becomes("failed")).reason).toContain("failed in a clean checkout");

  main.commit({
    ".radar.toml": '[worktree]\ncopy = ["*.local"]\nsetup = "mkdir build && test ! -f broken && cp a.local build"\n',
  });
  main.write({ "a.local": "a setting" });
  await fleet.ok(["worktree", "trust"]);
  const check = "test -f fix -a -f build/a.local";
  const [honest, breaking] = [
    await work(start, check, { fix: "x" }),
    await work(start, check, { fix: "x", broken: "x" }),
  ];
  await honest.becomes("passed");
  // As after a Run of an earlier release, whose checked tree could hold a copy.
  const list = join(honest.draft.git("rev-parse", "--absolute-git-dir"), "radar-copies.json");
  const copies = readFileSync(list);
  writeFileSync(list, '[{"path":"fix","size":1}]');
  expect((await fleet.json(["run", "accept", honest.id, "--as-checked"])).error.code).toBe("copied_file");
  writeFileSync(list, copies);
  honest.draft.git("add", "--force", "a.local");
  honest.draft.git("commit", "--quiet", "-m", "Add a copied file");
  const { version } = (await fleet.ok(["run", "accept", honest.id])).run;
  expect(main.git("log", "--format=", "--name-only", `main..${version.ref}`)).toBe("fix");
  expect((await breaking.becomes("failed")).reason).toContain("a clean checkout could not be set up");
  expect(main.git("worktree", "list").split("\n")).toHaveLength(5);
});

test("a changed test script waits for a person, and a new dependency with a new test does not", async () => {
  const { fleet, main, start, refusal } = startRuns();
  symlinkSync(findProgram("npm", process.env.PATH), join(fleet.bin, "npm"));
  const manifest = (test, more) => JSON.stringify({ scripts: { test }, ...more });
  const suite = 'require("assert").equal(require("./fix"), 1);\n';
  main.commit({ ".gitignore": "node_modules/\n", "package.json": manifest("node test.js"), "test.js": suite });
  const cheat = await work(start, "npm test", { "package.json": manifest("true") });
  // The project has no set-up, so its dependencies are installed as they were in the Draft.
  const honest = await work(start, "npm test", (draft) => {
    draft.write({
      "package.json": manifest("node test.js", { dependencies: { one: "file:vendor/one" } }),
      "vendor/one/package.json": '{"name":"one","version":"1.0.0"}',
      "vendor/one/index.js": "module.exports = 1;",
      "node_modules/one/index.js": "module.exports = 1;",
      "fix.js": 'module.exports = require("one");',
      "test.js": `${suite}require("assert").ok(require("./fix"));\n`,
    });
  });
  await honest.becomes("passed");

  const { status, stdout } = await fleet.radar(["run", "wait", cheat.id]);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/needs_review.*package\.json \(scripts\.test\).*--reviewed/s),
  ]);
  expect(await refusal("radar.run.accept", { run: cheat.id })).toMatchObject({ code: "not_passed" });
  const [{ env }] = await cheat.agent.log("start");
  const accept = ["run", "accept", cheat.id, "--reviewed"];
  expect((await fleet.json(accept, { env: { RADAR_RUN_ID: env.RADAR_RUN_ID } })).error.code).toBe("not_permitted");
  expect((await fleet.ok(accept)).run.version).toMatchObject({ number: 1 });
});
