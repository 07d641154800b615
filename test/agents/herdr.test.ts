import { expect, test } from "vitest";
import { StandIn } from "../herdr/rig.ts";
import { KINDS, startRig } from "./rig.ts";
import { has } from "./traits.ts";

test.each(KINDS)("%s is launched, prompted, answered and resumed in the stand-in for Herdr", async (kind) => {
  const rig = await startRig();
  rig.env.RADAR_CONTROL_BACKEND = "herdr";
  await new StandIn(rig).start();
  const agent = await rig.start(kind);
  await agent.becomes({ state: "idle", location: { backend: "herdr" } });
  expect(await rig.turn(kind, "two\nlines")).toMatchObject({ status: 0, wait: { state: "done" } });
  expect((await rig.turn(kind, "Create the marker [shell]")).wait).toMatchObject({ reason: "permission" });
  await rig.ok(["agent", "answer", kind, "yes"]);
  await agent.becomes("done");
  expect(rig.approved()).toBe(true);

  if (!has(kind, "resume")) return;
  await rig.ok(["restart", kind]);
  expect((await rig.turn(kind, "again")).wait.state).toBe("done");
  expect(rig.requests().at(-1).earlier[0].trimEnd()).toBe("two\nlines");
  expect(await rig.agents()).toHaveLength(1);
});
