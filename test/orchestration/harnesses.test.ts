import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { connectTools } from "./client.ts";

const file = (readersClasses) => `
[harness.locked]
harness = "claude"
enabled = true
mcp_allow = []

[harness.reader]
harness = "claude"
enabled = true
harvest_trajectory = true
${readersClasses}

[harness.job]
harness = "generic"
args = ["-c", "echo job is up; exec sleep 60 # a secret"]
harvest_trajectory = true
`;

test("mcp_allow decides what a harness may call, and harvest_trajectory what may be read of it", async () => {
  const fleet = startFleet();
  const declare = (text) => writeFileSync(join(dirname(fleet.configFile), "harness.toml"), text);
  declare(file(""));
  await fleet.startDaemon();
  const [locked, reader] = [fleet.agent("locked"), fleet.agent("reader")];
  await locked.becomes("idle");
  const { session_id } = await reader.becomes({ state: "idle", session_id: expect.any(String) });
  const [ofLocked, ofReader, editor] = await Promise.all(
    [locked, reader, undefined].map((as) => connectTools(fleet, { as })),
  );

  for (const { name, inputSchema, annotations } of (await editor.client.listTools()).tools) {
    const input = Object.fromEntries(inputSchema.required.map((key) => [key, key === "kind" ? "claude" : "job"]));
    expect(await ofLocked.refusal(name, input)).toMatch(/^not_permitted: .*mcp_allow = \[\]/);
    if (!annotations.readOnlyHint)
      expect(await ofReader.refusal(name, input)).toMatch(/^not_permitted: .*mcp_allow = \["read"\]/);
  }
  expect((await ofReader.call("harness_list")).harnesses.map(({ name, state }) => `${name} ${state}`)).toEqual([
    "locked running",
    "reader running",
    "job stopped",
  ]);

  expect(await editor.refusal("harness_stop", { name: "locked" })).toMatch(/^not_permitted: /);
  await editor.call("harness_start", { name: "job" });
  await expect.poll(async () => (await editor.call("harness_logs", { name: "job" })).text).toContain("job is up");
  expect(JSON.stringify(await editor.call("harness_describe", { name: "job" }))).not.toContain("secret");
  expect(await editor.call("harness_stop", { name: "job" })).toMatchObject({ state: "stopped" });
  declare(file('mcp_allow = ["read", "write"]'));
  await reader.becomes({ harness: { mcp_allow: ["read", "write"] } });
  expect(await ofReader.call("harness_stop", { name: "locked" })).toMatchObject({ state: "stopped" });

  const folder = join(fleet.home, ".claude/projects/any");
  mkdirSync(folder, { recursive: true });
  const said = (role, content) => `${JSON.stringify({ type: role, message: { role, content } })}\n`;
  const steps = Array.from({ length: 20 }, (_, index) => `${index} ${"x".repeat(1000)}`);
  const tool = said("assistant", [{ type: "tool_use", name: "Bash", input: { command: "ls" } }]);
  writeFileSync(
    join(folder, `${session_id}.jsonl`),
    `${steps.map((step) => said("user", step)).join("")}{"cut\n${tool}`,
  );
  writeFileSync(join(folder, "the-users-own.jsonl"), said("user", "private"));
  expect((await editor.call("list_trajectories")).trajectories).toMatchObject([
    { name: "reader", trajectory_id: session_id },
    { name: "job", trajectory_id: "log" },
  ]);
  const first = await editor.call("get_trajectory", { name: "reader" });
  const second = await editor.call("get_trajectory", { name: "reader", offset: first.next_offset });
  expect([...first.entries, ...second.entries].map(({ text }) => text)).toEqual([...steps, "Bash: ls"]);
  expect((await editor.call("get_trajectory", { name: "job" })).entries[0].text).toContain("job is up");
  expect(await editor.refusal("get_trajectory", { name: "reader", trajectory_id: "the-users-own" })).toMatch(
    /^not_found/,
  );
  for (const name of ["get_trajectory", "list_trajectories"])
    expect(await editor.refusal(name, { name: "locked" })).toMatch(/^not_permitted: .*harvest_trajectory/);
});
