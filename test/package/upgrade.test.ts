// The released Radar, built from git history, starts a fleet. This one then takes it over while it runs.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shell, withHarnesses } from "../harness/rig.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";
import { ROOT } from "../support/fleet.ts";

const RELEASE = "2c42aaa";

/** Kept in .cache, as it never changes. */
function buildRelease() {
  const folder = join(ROOT, ".cache", `release-${RELEASE}`);
  const program = join(folder, "dist/radar.js");
  if (existsSync(program)) return program;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const paths = ["package.json", "tsconfig.json", "assets", "scripts", "src"];
  const archive = execFileSync("git", ["archive", RELEASE, ...paths], { cwd: ROOT, maxBuffer: 1 << 26 });
  execFileSync("tar", ["-x"], { cwd: folder, input: archive });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  // Of two builds with one version, the later replaces the other's daemon. So date this one as its commit.
  const build = join(folder, "scripts/build.js");
  const time = execFileSync("git", ["show", "-s", "--format=%ct000", RELEASE], { cwd: ROOT, encoding: "utf8" });
  writeFileSync(build, readFileSync(build, "utf8").replace("String(Date.now())", `"${time.trim()}"`));
  execFileSync(process.execPath, [build], { cwd: folder });
  return program;
}

test("a store, settings and running agents of the release go on working", { timeout: 180_000 }, async ({ skip }) => {
  skip(spawnSync("git", ["cat-file", "-e", RELEASE], { cwd: ROOT }).status !== 0, `the clone lacks ${RELEASE}`);
  const program = buildRelease();
  const { fleet, main, branchOff, start } = startRuns();
  const old = (...args) => fleet.ok(args, { program });
  const runs = () => readFileSync(`/proc/${fleet.daemonRecord().pid}/cmdline`, "utf8");
  fleet.configure(`[notify]
command = ["sh", "-c", "cat >> $HOME/events"]
[keys.tree]
stop = ["x", "F5"]
mute = ["t", "U"]
[colors]
blocked = "#ffaa00"
[[rules]]
kind = "codex"
id = "title-working"
enabled = false
`);
  withHarnesses(fleet, shell("ticker", "echo started; exec sleep 600"));

  const [busy, asking, quiet] = await Promise.all(
    ["busy", "asking", "quiet"].map((name) => fleet.launch(name, { program, witnesses: "hooks" })),
  );
  await old("agent", "prompt", "busy", "Work [hang]");
  expect((await old("agent", "prompt", "busy", "Queued")).delivery.status).toBe("queued");
  await old("agent", "prompt", "asking", "Ask [shell]");
  await old("agent", "prompt", "quiet", "Hello", "--wait");
  await old("stop", "quiet");
  (await branchOff("branched", { program })).write({ "new.txt": "from before the upgrade\n" });
  const run = await start(`goal = "Fix it [hang]"\nagent = "claude"\n${UNTIL_FIXED}`, [], { program });
  const [worker, draft] = await run.atWork();
  await asking.becomes("blocked");
  await fleet.reaches("ticker", "running");
  const identities = async () =>
    (await fleet.agents())
      .map(({ id, name, pid, state, session_id, turn, queued }) => ({ id, name, pid, state, session_id, turn, queued }))
      .sort((a, b) => a.name.localeCompare(b.name));
  const before = await identities();
  expect(runs()).toContain(program);

  await fleet.ok(["ls"]);
  expect(runs()).not.toContain(program);
  expect((await fleet.call("radar.hello")).problems).toEqual([]);
  await expect.poll(identities).toEqual(before);

  writeFileSync(join(fleet.home, "events"), "");
  await busy.order({ finish: {} });
  await busy.becomes({ state: "done", turn: 2, queued: 0 });
  expect(await busy.prompts()).toEqual(["Work [hang]", "Queued"]);
  await expect.poll(() => fleet.lines("events").map((line) => JSON.parse(line).agent.name)).toContain("busy");

  await fleet.ok(["agent", "answer", "asking", "yes"]);
  await asking.becomes("done");

  const { session_id } = await quiet.get();
  expect((await fleet.ok(["start", "quiet"])).agent.session_id).toBe(session_id);

  draft.write({ fixed: "" });
  await worker.order({ finish: {} });
  await run.becomes("passed");

  await fleet.ok(["worktree", "finish", "branched"]);
  expect(main.git("show", "HEAD:new.txt")).toBe("from before the upgrade");
  expect((await fleet.log("ticker")).match(/^started$/gm)).toHaveLength(1);
});
