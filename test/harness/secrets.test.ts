import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { connectTools } from "../orchestration/client.ts";
import { harnessFleet, shell } from "./rig.ts";

const KEY = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n\nq+Zr/zebra9w==\n-----END KEY-----";

test("no value of env_file leaves the daemon, from a harness or its worker, after an edit and a new daemon too", async () => {
  const token = `zebra${"0123456789".repeat(30)}`;
  const prints = `printf %s "$KEY" > ~/key; printf '\\033]2;%s\\007' "$PIN"; echo "$TOKEN $PIN $ON"; echo "$KEY"; echo end; sleep 600`;
  const keys = 'enabled = true\nenv_file = "a.env"';
  const fleet = harnessFleet(
    `${shell("talker", prints, keys)}[harness.lead]\nharness = "claude"\nmcp_allow = ["read", "write"]\n${keys}`,
  );
  const envFile = join(dirname(fleet.file), "a.env");
  writeFileSync(envFile, `TOKEN=${token}\nKEY="${KEY}"\nPIN=zeb42\nON=true\n`);
  await fleet.startDaemon();
  await expect.poll(() => fleet.log("talker")).toContain("[TOKEN] [PIN] true\n[KEY]\nend");
  expect(spawnSync("cat", [join(fleet.home, "key")]).stdout.toString()).toBe(KEY);
  const lead = fleet.agent("lead");
  await lead.becomes("idle");
  const tools = await connectTools(fleet, { as: lead });
  const worker = await tools.spawn("worker", "Work\n[hang]");
  await worker.order({ permission: { command: `curl -u zeb42 ${token}`, toolMs: 0 } });
  await worker.becomes({ state: "blocked", dialog: { choices: expect.any(Array) } });
  await expect.poll(async () => (await lead.prompts()).join()).toContain("curl -u [PIN]");

  const everything = async (agent) => [
    ...(await Promise.all(
      ["visible", "recent", "recent-unwrapped"].map((source) => fleet.call("radar.agent.read", { agent, source })),
    )),
    await fleet.call("radar.pane.read", { pane: agent }),
    await fleet.call("radar.screen.peek", { agent }),
    await fleet.call("radar.screen.history", { agent }),
    await fleet.call("radar.agent.explain", { agent, report: true }),
    await fleet.call("radar.agent.wait", { agent, timeout_ms: 0 }),
    await tools.call("read_agent", { agent_id: agent }),
  ];
  const handedOn = async () =>
    JSON.stringify([
      await everything("talker"),
      await everything("worker"),
      await fleet.call("radar.pane.list"),
      await fleet.agents(),
      await lead.prompts(),
      fleet.lines("desktop.log"),
    ]);
  const LEAK = /zeb|0123456789|MIIE/;
  expect(await handedOn()).not.toMatch(LEAK);
  writeFileSync(envFile, "TOKEN=rotated\n");
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect(await handedOn()).not.toMatch(LEAK);
  await fleet.ok(["stop", "talker"]);
  expect((await fleet.ok(["agent", "read", "talker"])).text).toContain("[TOKEN] [PIN] true");
  // Once the hooks' own reports have been taken from the spool.
  await expect.poll(() => spawnSync("grep", ["-rlE", "zeb|MIIE", fleet.state]).stdout.toString()).toBe("");
});
