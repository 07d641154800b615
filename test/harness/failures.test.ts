import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newJob, step } from "../../src/features/harnesses/model/machine.ts";
import { harnessFleet, shell } from "./rig.ts";

const NOTIFY = `[notify]\ncommand = ["sh", "-c", "cat >> ~/events"]\n`;

test("a turn that ends in an error is drawn, counted and announced as a failure, and stays done in JSON", async () => {
  const fleet = harnessFleet(undefined, { config: NOTIFY });
  const [good, bad] = [await fleet.launch("good"), await fleet.launch("bad")];
  await fleet.ok(["agent", "prompt", "good", "hello", "--wait"]);
  const waited = await fleet.radar(["agent", "prompt", "bad", "[error 50]", "--wait"]);
  expect(waited).toMatchObject({ status: 1, stdout: expect.stringContaining("bad has failed (API Error: 400") });
  await good.becomes("done");
  await bad.becomes({ state: "done", reason: "error" });

  expect((await fleet.radar(["ls", "--format", "status"])).stdout).toBe("✖ 1 failed  ✓ 1 done\n");
  expect((await fleet.radar(["ls"])).stdout).toMatch(/\nbad +claude +failed .*API Error.*\ngood +claude +done /);
  await expect.poll(() => fleet.lines("desktop.log").join()).toMatch(/bad has failed .*API Error: 400/);
  await expect
    .poll(() => fleet.lines("events").map((line) => JSON.parse(line).agent))
    .toContainEqual(expect.objectContaining({ name: "bad", state: "done", reason: "error" }));
  await expect.poll(() => fleet.tmux("radar", "show", "-g")).toContain("bad Failed · good Idle");

  const terminal = await fleet.openTerminal();
  terminal.run("radar");
  await terminal.shows("✖ 1 failed  ✓ 1 done");
  await terminal.shows(/✖ .*bad +failed/);
});

test("a crash that is restarted is no failure yet; giving up is, and so is a one-shot's error with status 0", () => {
  const play = (policy, exits) => {
    let [job, now] = [newJob(0), 0];
    const apply = (event) => {
      [job] = step(job, event, { delayMs: 0, schedule: null, ready: true, ...policy }, now);
    };
    apply({ type: "start" });
    return exits.map((exit) => {
      now += 60_000;
      apply({ type: "clock" });
      apply({ type: "spawned", at: now });
      apply({ type: "exited", at: now, lost: false, ...exit });
      return job.failingSince !== undefined;
    });
  };
  expect(play({ restart: "always" }, Array(6).fill({ code: 1 }))).toEqual([false, false, false, false, false, true]);
  expect(play({ restart: "no", oneShot: true }, [{ code: 0, erred: true }])).toEqual([true]);
  expect(play({ restart: "no", oneShot: false }, [{ code: 0, erred: true }])).toEqual([false]);
});

test("a harness needs you once for each run of failures, across a new daemon too", async () => {
  const fleet = harnessFleet(
    shell("nightly", "test -e ~/mended", 'schedule = "@every 1s"') +
      shell("once", "exit 3", 'enabled = true\nrestart = "no"') +
      shell("homeless", "sleep 600", 'enabled = true\nworkdir = "~/absent"') +
      shell("unused", "true", 'workdir = "~/absent"'),
    { config: NOTIFY },
  );
  const announced = () => fleet.lines("events").map((line) => JSON.parse(line).agent.name);
  const failsAgain = async () => {
    const before = (await fleet.outcomes("nightly")).length;
    await expect.poll(async () => (await fleet.outcomes("nightly")).slice(before)).toContain("failed");
  };
  await fleet.startDaemon();
  await expect.poll(() => announced().sort()).toEqual(["homeless", "nightly", "once"]);
  expect((await fleet.radar(["harness", "list"])).stdout).toMatch(/^once +generic +✖ failed/m);
  expect((await fleet.radar(["ls", "--format", "status"])).stdout).toBe("✖ 4 failed\n");
  await expect.poll(() => fleet.lines("desktop.log").join()).toContain("once has failed exited with status 3");

  await fleet.ok(["agent", "dismiss", "once"]);
  await fleet.killDaemon();
  await fleet.startDaemon();
  await fleet.reaches("once", { state: "stopped", failure: { seen: true } });
  await failsAgain();
  writeFileSync(join(fleet.home, "mended"), "");
  await fleet.reaches("nightly", { failure: null });
  expect(announced()).toHaveLength(3);

  await fleet.declare(shell("nightly", "false", 'schedule = "@every 1s"'));
  await expect.poll(() => announced().slice(3)).toEqual(["nightly"]);
  await fleet.ok(["stop", "nightly"]);
  await fleet.reaches("nightly", { state: "stopped", failure: null });
});
