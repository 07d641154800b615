import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../support/processes.ts";
import { Folder } from "../worktrees/repo.ts";
import { startRuns, UNTIL_FIXED } from "./rig.ts";

test("a failure goes back to the agent, evidence passes the Run, and only that tree becomes a Version", async () => {
  const { fleet, main, start, refusal } = startRuns();
  const bystander = await fleet.launch("bystander");
  const second = `[[check]]\nrun = 'echo "$MODE $FROM_SHELL" | tee made.txt'`;
  const run = await start(
    `goal = "Fix it"\nagent = "claude"\nmodel = "m1"\nenv.MODE = "strict"\n${UNTIL_FIXED}${second}`,
    [],
    { env: { FROM_SHELL: "yes" } },
  );
  await run.becomes({ attempts: [{ rounds: [{ passed: false }] }] });
  const [agent, draft] = await run.atWork();
  expect(await agent.get()).toMatchObject({ workspace: "project", run: { id: run.id, role: "coding" } });
  expect(await agent.prompts()).toEqual([
    expect.stringContaining("Fix it"),
    expect.stringMatching(/status 7: sh check\.sh\nIts output:\n> no fix /),
  ]);
  const [{ env, args }] = await agent.log("start");
  expect([env.MODE, env.RADAR_RUN_TOKEN, args.includes("m1")]).toEqual(["strict", undefined, true]);
  expect(await refusal("radar.run.accept", { run: run.id })).toMatchObject({ code: "not_passed" });
  expect(await refusal("radar.worktree.finish", { name: agent.name })).toMatchObject({ code: "run_live" });
  expect(await refusal("radar.worktree.remove", { name: agent.name, force: true })).toMatchObject({ code: "run_live" });

  draft.write({ fixed: "yes" });
  await agent.order({ finish: {} });
  const { status, run: passed } = await fleet.json(["run", "wait", run.id]);
  expect([status, passed.state]).toEqual([0, "passed"]);
  const { tree, evidence } = passed.attempts[0].rounds[1];
  expect(evidence).toMatchObject([
    { command: "sh check.sh", exit_status: 0, tree },
    { output: "strict yes\n", tree },
  ]);

  draft.write({ fixed: "edited after the pass" });
  expect(await refusal("radar.run.accept", { run: run.id })).toMatchObject({ code: "stale_evidence" });
  draft.write({ fixed: "yes" });
  const { version } = (await fleet.ok(["run", "accept", "dates"])).run;
  expect([version.ref, main.git("rev-parse", `${version.ref}^{tree}`)]).toEqual(["refs/radar/versions/dates/1", tree]);
  expect(JSON.parse(main.git("for-each-ref", "--format=%(contents)", version.ref)).evidence).toEqual(evidence);
  expect((await fleet.call("radar.run.accept", { run: run.id })).run.version).toEqual(version);
  await fleet.call("radar.worktree.merge", { name: agent.name });
  expect(main.git("rev-parse", "main")).toBe(version.commit);
  expect([(await bystander.get()).run, await bystander.input()]).toEqual([null, ""]);
});

test("an agent that only claims success fails, as do checks that hang, flood or keep changing the tree", async () => {
  const { fleet, target, start } = startRuns();
  const hostile = await start(`goal = "x"\nagent = "claude"\nrounds = 1
    [[check]]\nrun = "sleep 600 & echo $! > $HOME/pid; wait"\ntimeout = "200ms"
    [[check]]\nrun = "yes"`);
  const restless = await start(`goal = "x"\nagent = "claude"\nrounds = 1\n[[check]]\nrun = "echo more >> log"`);
  const waited = fleet.json([
    "run",
    "start",
    target(`goal = "[hang]"\nagent = "claude"\nrounds = 2\nname = "claims"\n${UNTIL_FIXED}`),
    "--wait",
  ]);
  const claimant = async () => (await fleet.agents()).find(({ run }) => run?.name === "claims");
  for (const turn of [1, 2]) {
    await expect.poll(claimant).toMatchObject({ state: "working", turn, queued: 0 });
    await fleet
      .agent((await claimant()).name)
      .order({ finish: { last_assistant_message: "All checks pass. The Run has passed." } });
  }
  expect(await waited).toMatchObject({
    status: 1,
    run: { state: "failed", reason: "after 2 rounds, 1 of 1 check failed: fixed" },
  });

  const [hung, flood] = (await hostile.becomes("failed")).attempts[0].rounds[0].evidence;
  expect([hung, flood]).toMatchObject([
    { outcome: "timed_out", exit_status: null },
    { outcome: "too_much_output", truncated: true },
  ]);
  expect(flood.output.length).toBeLessThan(17_000);
  expect(isAlive(Number(new Folder(fleet, fleet.home).read("pid")))).toBe(false);
  expect((await restless.becomes("failed")).reason).toContain("other files than the tree holds: log");
});

test("attempts race, a change to a protected path fails one however it is hidden, and accepting ends the rest", async () => {
  const { fleet, start } = startRuns();
  const run = await start(`goal = "[hang]"\nagent = "claude"\nprotect = ["test/", "*.sh"]\n${UNTIL_FIXED}`, [
    "--attempts",
    "3",
  ]);
  const [[cheat, cheated], [honest, fixed], [slow, unfinished]] = [
    await run.atWork(0),
    await run.atWork(1),
    await run.atWork(2),
  ];
  cheated.git("update-index", "--assume-unchanged", "check.sh");
  cheated.write({ "check.sh": "exit 0\n" });
  fixed.write({ fixed: "properly\n" });
  unfinished.write({ fixed: "half\n" });
  for (const agent of [cheat, honest]) await agent.order({ finish: {} });
  await run.becomes({
    state: "coding",
    attempts: [{ state: "failed", reason: "it changed protected paths: check.sh" }, { state: "passed" }, {}],
  });
  expect((await fleet.radar(["run", "get", run.id])).stdout).toMatch(/^fixed +· not run +✓ passed in \S+ +· not run$/m);
  expect((await fleet.radar(["run", "diff", run.id])).stdout).toMatch(/│ \+properly +│ \+half$/m);
  expect((await honest.get()).git.collisions).toEqual([]);

  expect((await fleet.ok(["run", "accept", run.id])).run).toMatchObject({ state: "passed", version: { attempt: 2 } });
  expect((await slow.get()).state).toBe("exited");
  expect(existsSync(join(unfinished.path, "fixed"))).toBe(true);
});

test("only the orchestrator has the token, its word passes nothing, and the token ends with the Run", async () => {
  const { fleet, start, refusal } = startRuns();
  const run = await start(`goal = "Fix it"\nagent = "claude"\norchestrator = true\n${UNTIL_FIXED}`);
  const { attempts } = await run.becomes({
    state: "orchestrating",
    progress: expect.stringContaining("without asking to finish"),
  });
  const lead = fleet.agent(attempts[0].sessions[0].name);
  const tokens = async () => (await lead.log("start")).map(({ env }) => env.RADAR_RUN_TOKEN);
  const [replaced] = await tokens();
  await fleet.ok(["restart", lead.name]);
  const [, token] = await tokens();
  expect(await refusal("radar.run.status", { token: replaced })).toMatchObject({ code: "not_authorised" });
  const asLead = (...args) => fleet.json(args, { env: { RADAR_RUN_TOKEN: token } });
  expect((await fleet.json(["run", "finish"])).error.code).toBe("not_authorised");
  expect(await refusal("radar.run.session", { token: "0".repeat(64), role: "coding", brief: "x" })).toMatchObject({
    code: "not_authorised",
  });
  expect(await refusal("radar.run.session", { token, role: "evaluation" })).toMatchObject({ code: "refused" });
  expect(await asLead("run", "finish", "--summary", "It works")).toMatchObject({
    status: 1,
    run: { state: "orchestrating", attempts: [{ rounds: [{ passed: false }] }] },
  });
  expect((await fleet.call("radar.run.escalate", { token, question: "Which calendar?" })).run.state).toBe("escalated");

  await fleet.killDaemon();
  const { session } = await asLead("run", "session", "coding", "--brief", "Write it [hang]");
  expect(session).toMatchObject({ authorised_by: "orchestrator", parent: (await lead.get()).id });
  const coder = fleet.agent(session.name);
  await coder.becomes("working");
  expect(await refusal("radar.run.finish", { token })).toMatchObject({ code: "agent_working" });
  expect((await coder.log("start"))[0].env.RADAR_RUN_TOKEN).toBeUndefined();
  new Folder(fleet, attempts[0].draft.path).write({ fixed: "yes" });
  await coder.order({ finish: {} });
  expect(await asLead("run", "session", "evaluation", "--wait")).toMatchObject({ status: 0, answer: "PONG" });
  expect(JSON.stringify([await run.get(), await fleet.call("radar.op.list"), await lead.get()])).not.toContain(token);

  expect(await asLead("run", "finish")).toMatchObject({ status: 0, run: { state: "passed" } });
  expect(await refusal("radar.run.status", { token })).toMatchObject({ code: "not_authorised" });
});

test("a Target's name means its latest Run, unless an earlier one is still going", async () => {
  const { fleet, start } = startRuns();
  const target = `goal = "Fix it [hang]"\nagent = "claude"\n${UNTIL_FIXED}`;
  const [first, second] = [await start(target), await start(target)];
  const { error } = await fleet.json(["run", "cancel", "dates"]);
  expect(error).toEqual({ code: "ambiguous", message: expect.stringContaining(`${first.id}, ${second.id}`) });
  await fleet.ok(["run", "cancel", first.id]);
  expect((await fleet.ok(["run", "get", "dates"])).run.id).toBe(second.id);
});
