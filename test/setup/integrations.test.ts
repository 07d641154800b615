import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";

const OWN = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo >> $HOME/own-hook"}]}]}}\n';

function installation(kind, file) {
  const fleet = startFleet();
  const path = join(fleet.home, file);
  mkdirSync(dirname(path), { recursive: true });
  const attempt = (verb) => fleet.json(["integration", verb, kind]);
  const run = async (verb) => (await fleet.ok(["integration", verb, kind])).integration;
  return { fleet, path, attempt, run };
}

test.each([
  ["claude", ".claude/settings.json", OWN],
  ["codex", ".codex/hooks.json", `\uFEFF${JSON.stringify(JSON.parse(OWN), null, "\t").replaceAll("\n", "\r\n")}`],
  ["gemini", ".gemini/settings.json", `// Mine.\n${OWN}`],
])("%s: linked settings are installed in once, and come back byte for byte", async (kind, file, original) => {
  const { fleet, path, run } = installation(kind, file);
  const real = join(fleet.project, "dotfile.json");
  writeFileSync(real, original, { mode: 0o640 });
  symlinkSync(real, path);
  const { mode } = statSync(real);

  expect(await run("install")).toMatchObject({ installed: true, changed: true, path });
  const installed = readFileSync(real, "utf8");
  expect(installed).toContain("own-hook");
  expect(await run("install")).toMatchObject({ installed: true, changed: false });
  expect(readFileSync(real, "utf8")).toBe(installed);
  expect(await run("uninstall")).toMatchObject({ installed: false, changed: true });
  expect([readlinkSync(path), readFileSync(real, "utf8"), statSync(real).mode]).toEqual([real, original, mode]);
});

test.each([
  ["pi", ".pi/agent/extensions/radar.js"],
  ["opencode", ".config/opencode/plugins/radar.js"],
])("%s: the loader comes and goes, and a file of the user's by its name is left alone", async (kind, file) => {
  const { path, attempt, run } = installation(kind, file);
  expect(await run("install")).toMatchObject({ changed: true, path });
  expect(existsSync(new URL(/file:[^"]+/.exec(readFileSync(path, "utf8"))[0]))).toBe(true);
  expect(await run("install")).toMatchObject({ changed: false });
  expect(await run("status")).toMatchObject({ installed: true });
  await run("uninstall");
  expect(existsSync(path)).toBe(false);

  writeFileSync(path, "// Mine.\n");
  expect(await attempt("install")).toMatchObject({ status: 1, error: { code: "bad_settings" } });
  expect(await run("uninstall")).toMatchObject({ changed: false });
  expect(readFileSync(path, "utf8")).toBe("// Mine.\n");
});

test("a file that Radar made goes with the hooks, unless it was edited in between", async () => {
  const { path, run } = installation("claude", ".claude/settings.json");
  await run("install");
  await run("uninstall");
  expect(existsSync(path)).toBe(false);

  await run("install");
  writeFileSync(path, readFileSync(path, "utf8").replace("{", '{\n  "model": "opus",'));
  await run("uninstall");
  expect(readFileSync(path, "utf8")).toBe('{\n  "model": "opus"\n}\n');
});

test.each([
  ["invalid", Buffer.from('{"model": '), 0o600, "bad_settings"],
  ["not UTF-8", Buffer.from('{"name": "José"}', "latin1"), 0o600, "bad_settings"],
  ["read-only", Buffer.from(OWN), 0o444, "unwritable_file"],
])("a file that is %s is refused, and untouched", async (_what, bytes, mode, code) => {
  const { path, attempt } = installation("claude", ".claude/settings.json");
  writeFileSync(path, bytes);
  chmodSync(path, mode);
  expect(await attempt("install")).toEqual({ status: 1, error: { code, message: expect.stringContaining(path) } });
  expect(readFileSync(path)).toEqual(bytes);
});

test("installed hooks reach Radar from an agent started by hand, and the user's own still runs", async () => {
  const { fleet, path, run } = installation("claude", ".claude/settings.json");
  writeFileSync(path, OWN);
  await run("install");
  await fleet.ok(["workspace", "create", "desk"]);
  fleet.tmux("radar", "send-keys", "-t", "desk:", "SCRIPTED_WITNESSES=hooks claude", "Enter");
  await expect.poll(() => fleet.agents()).toMatchObject([{ kind: "claude", state: "idle" }]);
  const [{ name }] = await fleet.agents();

  // Only a hook can say that a prompt was accepted, or what the answer was.
  const { delivery } = await fleet.ok(["agent", "prompt", name, "Say pong", "--wait"]);
  expect(delivery.status).toBe("accepted");
  expect((await fleet.ok(["agent", "read", name, "--source", "answer"])).text).toBe("PONG");
  expect(existsSync(join(fleet.home, "own-hook"))).toBe(true);
});

test("an uninstall names each file that it edited", async () => {
  const fleet = startFleet();
  await fleet.ok(["integration", "install", "claude"]);
  const { stdout } = await fleet.radar(["integration", "uninstall", "claude"]);
  expect(stdout).toBe(`Removed from ${fleet.home}/.claude/settings.json and ${fleet.home}/.claude.json.\n`);
});
