import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withHarnesses } from "../harness/rig.ts";
import { makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing } from "./traits.ts";

const PATIENT = { timeout: 90_000 };

async function startNotifying() {
  const rig = withHarnesses(await startRig());
  rig.configure(`[notify]\ncommand = ["sh", "-c", "cat >> ~/events"]\n`);
  makeRepository(rig);
  await rig.startDaemon();
  const announced = () => rig.lines("events").map((line) => JSON.parse(line).status);
  return { rig, announced, counts: async () => (await rig.radar(["ls", "--format", "status"])).stdout };
}

describe.each(KINDS)("%s", (kind) => {
  test("a turn that ends in an API error is counted and announced as a failure", async () => {
    const { rig, announced, counts } = await startNotifying();
    const agent = await rig.start(kind);
    expect((await rig.turn(kind, "go [err400]")).status).toBe(1);
    await agent.becomes({ state: "done", reason: "error" });
    await expect.poll(announced).toEqual(["failed"]);
    expect(await counts()).toBe("✖ 1 failed\n");
  });

  needing(kind, "oneShot")("a one-shot that meets an API error has failed, and is announced once", async () => {
    const { rig, announced, counts } = await startNotifying();
    await rig.declare(
      `[harness.job]\nharness = "${kind}"\nworkdir = "~/project"\nprompt = "go [err400]"\nenabled = true\n`,
    );
    await expect.poll(() => rig.outcomes("job"), PATIENT).toHaveLength(1);
    expect(await rig.outcomes("job"), await rig.log("job")).toEqual(["failed"]);
    await expect.poll(announced).toEqual(["failed"]);
    expect(await counts()).toBe("✖ 1 failed\n");
  });

  test("a Run whose only turn ends in an API error fails with that error", async () => {
    const { rig } = await startNotifying();
    const file = join(rig.home, "target.toml");
    writeFileSync(file, `goal = "go [err400]"\nagent = "${kind}"\nrounds = 1\n[[check]]\nrun = "true"\n`);
    const { id } = (await rig.ok(["run", "start", file])).run;
    const attended = async () => {
      for (const { name, reason, dialog } of await rig.agents())
        if (reason === "trust" && dialog) await rig.json(["agent", "answer", name, "1"]);
      return (await rig.call("radar.run.get", { run: id })).run;
    };
    await expect
      .poll(attended, PATIENT)
      .toMatchObject({ state: "failed", reason: expect.stringContaining("ended in an error") });
  });
});
