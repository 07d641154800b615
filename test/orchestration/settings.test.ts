import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { connectTools } from "./client.ts";

function installation(kind, file, text) {
  const fleet = startFleet();
  const path = join(fleet.home, file);
  mkdirSync(dirname(path), { recursive: true });
  if (text !== undefined) writeFileSync(path, text);
  const run = (verb, ...flags) => fleet.json(["integration", verb, kind, ...flags]);
  return { fleet, path, run, read: () => readFileSync(path, "utf8") };
}

test("the installed server finds its daemon with no variables, and no copy of the settings is kept", async () => {
  const original = JSON.stringify({ apiKey: "sk-private", mcpServers: { mine: { command: "x" } } }, null, 2);
  const { fleet, run, read } = installation("claude", ".claude.json", original);
  await fleet.launch("api");
  expect((await run("install", "--no-tools")).integration).toMatchObject({
    installed: true,
    tools: { installed: false },
  });
  expect((await run("install")).integration).toMatchObject({ changed: true, tools: { installed: true } });
  const { command, args } = JSON.parse(read()).mcpServers.radar;
  const { call } = await connectTools(fleet, { server: { command, args, env: { HOME: fleet.project } } });
  expect((await call("list_agents")).agents).toMatchObject([{ agent_id: "api" }]);
  const kept = readdirSync(fleet.state).filter((name) => name.startsWith("integration"));
  expect(kept.map((name) => readFileSync(join(fleet.state, name), "utf8").includes("sk-private"))).toEqual([
    false,
    false,
  ]);
  await run("uninstall");
  expect(read()).toBe(original);
});

test("Codex's table comes out with whatever Codex added to it, and the rest stays", async () => {
  const original = '\uFEFF# Mine.\r\nmodel = "o3"';
  const { path, run, read } = installation("codex", ".codex/config.toml", original);
  await run("install");
  expect(parse(read().slice(1)).mcp_servers.radar).toMatchObject({ command: "/bin/sh", env_vars: ["RADAR_RUN_ID"] });
  await run("uninstall");
  expect(read()).toBe(original);

  await run("install");
  const later = "# Later.\r\n[mcp_servers.radars]\r\ncommand = 'x'\r\n";
  writeFileSync(path, `${read()}[mcp_servers.radar.tools.stop_agent]\r\napproval_mode = "approve"\r\n${later}`);
  await run("uninstall");
  expect(read()).toBe(`${original}\r\n\r\n${later}`);
});

test.each([
  ["claude", ".claude.json", '{"mcpServers":{"radar":{"command":"mine"}}}', "already has a server named radar"],
  ["codex", ".codex/config.toml", "model = \n", "not valid TOML (line 1)"],
  ["codex", ".codex/config.toml", "mcp_servers = { mine = { command = 'x' } }\n", "on one line"],
  ["pi", ".pi/agent/extensions/radar-fleet.js", "// Mine.\n", "is not Radar's"],
])("%s: %s is refused with nothing changed, the hooks included: %j", async (kind, file, text, why) => {
  const { run, read } = installation(kind, file, text);
  expect((await run("install")).error).toEqual({ code: "bad_settings", message: expect.stringContaining(why) });
  const { integration } = await run("uninstall");
  expect([read(), integration.changed, existsSync(integration.path)]).toEqual([text, false, false]);
});

test("a launch says why it cannot have a model or the tools", async () => {
  const { fleet, run } = installation("gemini", ".gemini/settings.json");
  fleet.script("gemini", "exec sleep 60");
  const refusal = async (line) => (await fleet.json(["launch", ...line.split(" ")])).error?.message;
  expect(await refusal("sleep --model big")).toContain("Pass its own flag");
  expect(await refusal("gemini --model big -- -m small")).toContain("given twice");
  expect(await refusal("sleep --orchestrator")).toContain("radar tool");
  expect(await refusal("gemini --orchestrator")).toContain("radar integration install gemini");
  expect(await fleet.agents()).toEqual([]);
  await run("install");
  expect(await refusal("gemini --orchestrator --no-wait")).toBeUndefined();
});
