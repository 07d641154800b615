import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../support/processes.ts";
import { harnessFleet, shell } from "./rig.ts";

const counted = (name, more) => shell(name, `echo $$ >> ~/${name}; exec sleep 600`, more);

test("a crashed agent comes back in its own conversation, and a stop holds while a new daemon adopts the rest", async () => {
  const fleet = harnessFleet(
    `[harness.api]\nharness = "claude-code"\nargs = ["--add-dir", "{workdir}", "--verbose", "first prompt"]\nmodel = "opus"\nworkdir = "~/project"\nenabled = true\n${counted("kept")}${counted("held")}${counted("idle", "")}`,
  );
  await fleet.startDaemon();
  const api = fleet.agent("api");
  await api.becomes({ state: "idle", supervision: "running", cwd: fleet.project, harness: { mcp_allow: ["read"] } });
  await fleet.ok(["agent", "prompt", "api", "hello", "--wait"]);
  const first = await api.get();
  process.kill(first.pid, "SIGKILL");
  await fleet.reaches("api", { state: "running", restarts: 1, last_exit: { code: 137 } });
  await api.becomes({ state: "idle", id: first.id, session_id: first.session_id });
  const flags = ["--model", "opus", "--add-dir", fleet.project, "--verbose"];
  expect((await api.log("start")).map(({ args }) => args.slice(args.indexOf("--model")))).toEqual([
    [...flags, "first prompt"],
    [...flags, "--resume", first.session_id],
  ]);
  expect(await fleet.agent("idle").get()).toMatchObject({ supervision: "stopped", exit: null, recoverable: false });
  for (const args of [
    ["agent", "rename", "idle", "other"],
    ["agent", "forget", "idle"],
  ])
    expect((await fleet.json(args)).error.code).toBe("managed");

  await fleet.ok(["stop", "held"]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  await fleet.call("radar.daemon.reload");
  expect((await fleet.ok(["start", "--all"])).agents).toEqual([]);
  await fleet.reaches("kept", { state: "running", restarts: 0 });
  await fleet.reaches("held", "stopped");
  expect(await fleet.outcomes("held")).toEqual(["cancelled"]);
  expect(fleet.lines("kept")).toHaveLength(1);

  // As after a reboot.
  await fleet.killDaemon();
  await fleet.killServer("radar");
  await fleet.startDaemon();
  await api.becomes({ state: "idle", supervision: "running", session_id: first.session_id });
  await expect.poll(() => fleet.lines("kept")).toHaveLength(2);
  expect([fleet.lines("held").length, fleet.lines("idle").length]).toEqual([1, 0]);
  const { agent } = await fleet.ok(["restart", "api", "--fresh"]);
  expect(agent.session_id).not.toBe(first.session_id);
});

test("policies, flapping and schedules act on real exits", async () => {
  const fleet = harnessFleet(
    [
      shell("crasher", "echo boom; exit 3"),
      shell("once", "exit 1", 'enabled = true\nrestart = "no"'),
      shell("until-ok", "[ -e ~/tried ] || { touch ~/tried; exit 1; }", 'enabled = true\nrestart = "on-failure"'),
      shell("slow", "exit 1", "enabled = true\nrestart_delay = 600"),
      shell("timed", "until [ -e ~/go ]; do sleep 0.05; done; echo ran >> ~/timed", 'schedule = "@every 1s"'),
      '[harness.ask]\nharness = "claude"\nprompt = " look around "\nauto_accept = true\nmax_turns = 3\nenabled = true\n',
    ].join(""),
  );
  await fleet.startDaemon();
  await fleet.reaches("crasher", { state: "degraded", last_exit: { code: 3 }, next_action: { type: "restart" } });
  await fleet.ok(["stop", "crasher"]);
  await fleet.reaches("crasher", { state: "stopped", next_action: null, flapping: false });
  expect((await fleet.log("crasher")).match(/^boom$/gm).length).toBeGreaterThanOrEqual(3);
  await fleet.reaches("once", { state: "stopped", restarts: 0, last_exit: { code: 1 } });
  await expect.poll(() => fleet.outcomes("until-ok")).toEqual(["failed", "success"]);
  await fleet.reaches("slow", { state: "restarting", restarts: 0 });
  await expect.poll(() => fleet.outcomes("ask")).toEqual(["success"]);
  const failure = await fleet.json(["start", "crasher"]);
  expect(failure).toMatchObject({ status: 1, error: { message: expect.stringContaining("boom") } });

  await expect.poll(() => fleet.outcomes("timed")).toEqual(["skipped"]);
  writeFileSync(join(fleet.home, "go"), "");
  await expect.poll(async () => (await fleet.outcomes("timed")).slice(0, 3)).toEqual(["skipped", "success", "success"]);
  await fleet.ok(["stop", "timed"]);
  await fleet.reaches("timed", { state: "stopped", next_action: null });
  expect((await fleet.radar(["harness", "list"])).stderr).toContain("Nothing starts the daemon after a reboot");
  await fleet.ok(["start", "timed"]);
  await fleet.reaches("timed", { next_action: { type: "run" } });
});

test("a save reloads; a bad entry fails alone, and a bad file leaves the last good one, also for the next daemon", async () => {
  const fleet = harnessFleet();
  await fleet.launch("taken");
  const good = [
    counted("good"),
    counted("gone"),
    counted("no-dir", 'enabled = true\nworkdir = "~/later"'),
    counted("no-env", 'enabled = true\nenv_file = "absent.env"'),
    counted("bad-cron", 'schedule = "61 * * * *"'),
    counted("taken"),
    counted("member", 'backend = "tmux"\ntmux_socket = "side"\ncolour = "red"'),
    '[harness.no-prompt]\nharness = "claude"\nprompt_file = "absent.md"\n',
    '[harness.no-program]\nharness = "crush"\nenabled = true\n',
    '[profile.typo]\nharnesses = ["membre"]\nautostart = true\n',
    '[profile.side]\nharnesses = ["member"]\n',
  ].join("");
  fleet.servers.add("side");
  writeFileSync(`${fleet.file}.new`, `\uFEFF${good.replaceAll("\n", "\r\n").trimEnd()}`);
  renameSync(`${fleet.file}.new`, fleet.file);
  await fleet.reaches("gone", "running");
  const { harnesses, profiles } = await fleet.call("radar.harness.list");
  const failed = harnesses.filter(({ state }) => state === "failed");
  expect(Object.fromEntries(failed.map(({ name, problem }) => [name, problem]))).toEqual({
    "no-dir": expect.stringContaining(`workdir ${fleet.home}/later is not a directory`),
    "no-env": expect.stringContaining(`env_file ${dirname(fleet.file)}/absent.env does not exist`),
    "bad-cron": expect.stringMatching(/^schedule "61 \* \* \* \*" is not valid: .*61/),
    taken: expect.stringContaining("belongs to another agent"),
    "no-prompt": expect.stringContaining("absent.md does not exist"),
    "no-program": expect.stringContaining("the program crush"),
  });
  expect((await fleet.radar(["ls", "--format", "status"])).stdout).toBe("✖ 5 failed\n");
  expect(profiles[0].problem).toContain('"membre", which is not a harness. Did you mean "member"?');
  expect((await fleet.json(["start", "no-dir"])).error.message).toContain("is not a directory");
  expect((await fleet.json(["profile", "use", "typo"])).error.code).toBe("bad_profile");
  expect((await fleet.ok(["profile", "use", "side"])).started).toEqual(["member"]);
  await fleet.agent("member").becomes({ server: "side", supervision: "running" });
  await fleet.reaches("member", { warnings: [expect.stringContaining("colour is not a key")] });

  mkdirSync(join(fleet.home, "later"));
  const edited = good.replace(counted("gone"), "").replace("~/good; exec", "~/good; true; exec");
  await fleet.declare(edited);
  await fleet.reaches("no-dir", "running");
  await fleet.agent("gone").becomes({ state: "exited", supervision: null, harness: { mcp_allow: [] } });
  await fleet.reaches("good", { state: "running", outdated: true });

  const line = edited.split("\n").length;
  expect(await fleet.declare(`${edited}oops = \n`)).toContainEqual(expect.stringContaining(`Line ${line}, column`));
  await fleet.killDaemon();
  await fleet.startDaemon();
  const { sections } = await fleet.call("radar.snapshot");
  expect(sections).toMatchObject({ harness_file: { error: { line } }, profiles: [{}, { name: "side", active: true }] });
  await fleet.reaches("good", "running");
  expect(fleet.lines("good").map((pid) => isAlive(Number(pid)))).toEqual([true]);
  expect((await fleet.json(["harness", "remove", "good"])).error.message).toContain("must be fixed first");
  expect((await fleet.json(["doctor"])).checks).toContainEqual(
    expect.objectContaining({ name: "harnesses", status: "problem" }),
  );

  await fleet.declare(edited);
  await fleet.ok(["harness", "remove", "member"]);
  expect(isAlive(Number(fleet.lines("member")[0]))).toBe(false);
  expect((await fleet.agents()).map(({ name }) => name)).not.toContain("member");
  expect(readFileSync(fleet.file, "utf8")).toMatch(/\[profile.side\]\nharnesses = \[\]\n$/);
  const refused = await fleet.json(["harness", "add", "new", "generic", "--workdir", "nowhere"]);
  expect(refused.error.message).toContain(`workdir ${fleet.project}/nowhere is not a directory`);
});
