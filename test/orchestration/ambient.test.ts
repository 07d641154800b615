import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CmuxSidebar } from "../../src/client/cmux.ts";
import { OWN_SOURCE } from "../../src/features/registry/model/types.ts";
import { currentPlatform } from "../../src/system/processes/platform.ts";
import { startFleet } from "../support/fleet.ts";
import { connectTools } from "./client.ts";

test("the status line, a watching pane and the details all follow a lead and its worker", async () => {
  const fleet = startFleet();
  const pane = await fleet.openTerminal({ columns: 80, rows: 10 });
  pane.run("radar ls --watch");
  await pane.shows("No agent is running.");
  const piped = fleet.radar(["ls", "--watch", "--json"]);
  const tools = await connectTools(fleet, { as: await fleet.launch("lead") });
  const worker = await tools.spawn("worker", "[hang]");
  await pane.shows(/^● lead +scripted +\d+s +waiting for worker\n● worker +scripted +\d+s +Running/);

  const attached = await fleet.openTerminal({ columns: 160 });
  attached.run("tmux -L radar attach -t project");
  await attached.shows("lead Running (1 agent) · worker Running");
  await worker.order({ permission: { command: "npm publish", toolMs: 60_000 } });
  await attached.shows("worker Needs input · lead Idle (1 agent)");
  await pane.shows(/^◐ worker .*Needs input: .*npm publish\n[✔◉] lead/);
  await expect.poll(() => piped.output.stdout.split("\n").at(-2)).toMatch(/^\{"agents":.*"state":"blocked"/);

  expect((await fleet.radar(["agent", "get", "lead"])).stdout).toMatch(/^workers +worker$/m);
  expect((await fleet.radar(["agent", "get", "worker"])).stdout).toMatch(/^parent +lead$/m);
  expect((await fleet.radar(["stop", "lead"])).stdout).toContain("Its worker worker keeps running");
  await fleet.ok(["daemon", "stop"]);
  await pane.shows("The daemon was stopped.");
  await attached.shows("Radar's daemon is stopped");
});

test("the cmux sidebar is told only what changed, is cleared at the end, and may refuse", async () => {
  const fleet = startFleet();
  const log = join(fleet.home, "cmux.log");
  const taken = () => readFileSync(log, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1);
  fleet.script("cmux", `echo "$*" >> ${log}`);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("PATH", fleet.env.PATH).stubEnv("CMUX_WORKSPACE_ID", "w").stubEnv("CMUX_SURFACE_ID", "");
  expect(CmuxSidebar.open("test")).toBe(null);
  vi.stubEnv("CMUX_SURFACE_ID", "s");

  const sidebar = CmuxSidebar.open("test");
  const agents = (state) => [
    { id: "1", name: "lead", state: "done" },
    { id: "2", name: "api", state, parent: "1" },
  ];
  sidebar.show(agents("working"));
  await expect.poll(taken).toHaveLength(3);
  sidebar.show(agents("starting"));
  sidebar.show(agents("blocked"));
  await expect.poll(taken).toHaveLength(4);
  await sidebar.close();
  expect(taken()).toEqual([
    "set-status radar-test-1 lead: Idle (1 agent) --icon pause.circle --color #9E9E9E --priority 0",
    "set-status radar-test-2 api: Running --icon bolt.fill --color #4CAF50 --priority 1",
    "set-status radar-test-fleet 2 agents --icon person.3.fill --priority 3",
    "set-status radar-test-2 api: Needs input --icon exclamationmark.triangle --color #FF9800 --priority 2",
    ...["1", "2", "fleet"].map((key) => `clear-status radar-test-${key}`),
  ]);

  fleet.script("cmux", `echo refused >> ${log}; exit 1`);
  sidebar.show(agents("working"));
  await expect.poll(taken).toContain("refused");
  await sidebar.close();
  expect(taken().slice(7)).toEqual(["refused"]);
});

test("the registration of Radar's own extension gives way to another publisher's, and makes no row", async () => {
  const fleet = startFleet();
  const agent = await fleet.launch("lead");
  const { pid, location } = await agent.get();
  const { bootId, startTicks } = currentPlatform().processes.info(pid).birth;
  const claim = { location, process: { boot_id: bootId, pid, start_ticks: startTicks } };
  for (const source of [OWN_SOURCE, "another"]) {
    const { registration } = await fleet.call("agent.register", { source, incarnation: randomUUID(), ...claim });
    expect(await fleet.agents()).toMatchObject([{ registration: { id: registration.agent_id, join: "joined" } }]);
  }
});
