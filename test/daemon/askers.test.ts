import { expect, test } from "vitest";
import { connectTools } from "../orchestration/client.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";

test("each operation says who asked for it: a person, an agent, an editor or Radar", async () => {
  const { fleet, start } = startRuns();
  const lead = await fleet.launch("lead");
  const asked = async () =>
    (await fleet.call("radar.op.list")).operations.map(
      ({ method, target, asked_by: by }) => `${method.replace("radar.", "")} ${target}: ${by.type} ${by.name}`,
    );
  const tools = await connectTools(fleet, { as: lead });
  await tools.spawn("worker", "Work\n[hang]");
  await tools.call("interrupt_agent", { agent_id: "worker" });
  // The second has no token, and is known by its ancestors.
  await lead.order({ run: "radar workspace create one; env -u RADAR_RUN_ID radar workspace create two" });
  await (await connectTools(fleet, { args: ["--grant-all"] })).call("stop_agent", { agent_id: "worker" });
  const run = await start(`goal = "[hang]"\nagent = "claude"\n${UNTIL_FIXED}`);
  const [coder] = await run.atWork();

  await expect
    .poll(asked)
    .toEqual(
      expect.arrayContaining([
        "agent.launch lead: person null",
        "agent.launch worker: agent lead",
        "agent.prompt worker: agent lead",
        "agent.interrupt worker: agent lead",
        "workspace.create one: agent lead",
        "workspace.create two: agent lead",
        "agent.stop worker: program null",
        "message lead: radar null",
        `agent.launch ${coder.name}: radar Run ${run.id}`,
        `agent.prompt ${coder.name}: radar Run ${run.id}`,
      ]),
    );
  expect((await fleet.radar(["op", "list"])).stdout).toMatch(/agent\.interrupt +worker +completed +agent lead$/m);
});
