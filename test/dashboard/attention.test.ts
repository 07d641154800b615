import { expect, test } from "vitest";
import { connectTools } from "../orchestration/client.ts";
import { startFleet } from "../support/fleet.ts";
import { openDashboard } from "./real.ts";

test("a pin is set by a key or a command, and outlasts the daemon", async () => {
  const fleet = startFleet();
  await fleet.launch("api");
  const web = await fleet.launch("web");
  const { terminal } = await openDashboard(fleet);
  terminal.press("j", "*");
  await terminal.shows(/▌★ . . web .*▾ project.*api/s);
  await fleet.killDaemon();
  expect((await fleet.ok(["agent", "get", "web"])).agent.pinned).toBe(true);
  await fleet.ok(["agent", "unpin", "web"]);
  await web.becomes({ pinned: false });
  await terminal.shows(/▾ project.*api.*web/s);
});

test("a worker calls for the person only when its parent cannot have its result, or it asks", async () => {
  const fleet = startFleet();
  const lead = await fleet.launch("lead");
  const tools = await connectTools(fleet, { as: lead });
  const pushes = await fleet.subscribe();
  const [told, asking, orphan] = [
    await tools.spawn("told", "[hang]"),
    await tools.spawn("asking", "[hang]"),
    await tools.spawn("orphan", "[hang]"),
  ];
  await told.order({ finish: {} });
  await told.becomes({ state: "done", reported: true });
  await expect.poll(async () => (await lead.prompts()).join()).toContain("told finished its turn");
  await asking.order({ permission: { command: "npm publish" } });
  await expect.poll(pushes.announced).toContain("asking blocked");

  await fleet.ok(["stop", "lead"]);
  await orphan.order({ finish: {} });
  await expect.poll(pushes.announced).toContain("orphan done");
  expect([(await orphan.get()).reported, (await told.get()).reported]).toEqual([undefined, true]);
  expect(pushes.announced()).not.toContain("told done");
});
