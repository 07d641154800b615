import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { startFleet } from "../support/fleet.ts";

/** Doctor runs the agents that it finds, so its PATH holds only stand-ins. */
async function examine(fleet) {
  const { status, checks } = await fleet.json(["doctor"], { env: { PATH: fleet.bin } });
  return { status, checks, named: Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test("a sound machine passes, is left untouched, and is told what an integration would add", async () => {
  const fleet = startFleet();
  const { status, checks, named } = await examine(fleet);
  expect([status, checks.filter((check) => check.status !== "ok")]).toEqual([0, []]);
  expect(named.claude.fix).toContain('"radar integration install claude" adds');
  expect(existsSync(fleet.state)).toBe(false);

  await fleet.ok(["integration", "install", "claude"]);
  const { daemon } = await fleet.ok(["daemon", "start"]);
  expect((await examine(fleet)).named).toMatchObject({
    claude: { detail: expect.stringContaining("hooks installed"), fix: null },
    daemon: { detail: expect.stringContaining(`pid ${daemon.pid}`) },
  });
});

test("every fault is found in one run, each with its fix", async () => {
  const fleet = startFleet({ config: '[notify]\ndesktp = false\ncommand = ["no-such-notifier"]\n' });
  fleet.script("tmux", "echo tmux 2.9");
  fleet.script("codex", "exit 1");
  const sockets = join(fleet.env.XDG_RUNTIME_DIR, "agent-radar");
  mkdirSync(sockets);
  chmodSync(sockets, 0o755);

  const { status, checks } = await examine(fleet);
  const found = checks
    .filter((check) => check.status !== "ok")
    .map((one) => `${one.status} ${one.name}: ${one.detail} → ${one.fix}`);
  expect(status).toBe(1);
  expect(found).toEqual(
    [
      /^problem tmux: tmux 2.9 is too old. → Install tmux 3.2/,
      /^problem socket folder: .* open to other users. → Close it with: chmod 700/,
      /^problem settings: .*desktp.*Did you mean "desktop"\? → Fix it/,
      /^problem notifications: no-such-notifier .* → Fix notify.command/,
      /^warning codex: .* fails on --version → Run it yourself/,
    ].map((line) => expect.stringMatching(line)),
  );
});

test("having no agent is only a warning, which points to the demo", async () => {
  const fleet = startFleet();
  rmSync(join(fleet.bin, "claude"));
  const { status, stdout } = await fleet.radar(["doctor"], { env: { PATH: fleet.bin } });
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^! agents: none found on PATH\n +.*"radar demo"/m)]);
});

test("an agent that is too old is a problem", async () => {
  const fleet = startFleet();
  fleet.script("codex", "echo codex-cli 0.99.0");
  fleet.script("gemini", `echo ${kindNamed("gemini").oldest}-preview.1`);
  const { status, named } = await examine(fleet);
  expect([status, named.gemini.status, named.codex.detail]).toEqual([
    1,
    "ok",
    `codex 0.99.0 is too old: Radar needs ${kindNamed("codex").oldest} or later`,
  ]);
});

test("an agent that is newer than any tested is a warning, and one that npm installed is not started", async () => {
  const fleet = startFleet();
  const { tested } = kindNamed("codex");
  fleet.script("codex", `echo codex-cli ${tested}.`);
  fleet.script("pi", "echo 100.2.0");
  const folder = join(fleet.home, "lib/node_modules/@google/gemini-cli");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "version": "100.1.0", "bin": { "gemini": "./cli" } }');
  writeFileSync(join(folder, "cli"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  symlinkSync(join(folder, "cli"), join(fleet.bin, "gemini"));
  const { status, named } = await examine(fleet);
  const newer = (version, kind) => ({
    status: "warning",
    detail: expect.stringMatching(`^${version} at .*newer than ${kindNamed(kind).tested},`),
    fix: expect.stringContaining("--save FILE"),
  });
  expect(status).toBe(0);
  expect(named).toMatchObject({
    codex: { status: "ok", detail: expect.stringContaining(`${tested} at`) },
    pi: newer("100.2.0", "pi"),
    gemini: newer("100.1.0", "gemini"),
  });
});

test("each agent's settings that bear on Radar are named, from wherever that agent reads them", async () => {
  const fleet = startFleet();
  for (const name of ["codex", "gemini", "opencode", "pi"]) fleet.script(name, "echo 99.0.0");
  const files = {
    ".claude/settings.json": '{ "axScreenReader": true }',
    "elsewhere/settings.json":
      '{ "editorMode": "vim", "disableAllHooks": true, "statusLine": { "command": "SECRET" } }',
    "project/.claude/settings.local.json":
      '\ufeff{ "disableAllHooks": false,\r\n "env": { "CLAUDE_CODE_SIMPLE": "1" } }',
    ".codex/config.toml": "not toml [",
    "project/.codex/config.toml": "tui.vim_mode_default = true\napproval_policy = 'on-request'",
    ".gemini/settings.json": '// mine\n{ "ui": { "accessibility": { "screenReader": true } } }',
    ".config/opencode/tui.jsonc": '{ "keybinds": { "input_submit": "none" } }',
    ".pi/agent/keybindings.json": "{}",
    "project/.pi/settings.json": '{ "tuiMode": "regular" }',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(fleet.home, path)), { recursive: true });
    writeFileSync(join(fleet.home, path), text);
  }
  const env = { PATH: fleet.bin, CLAUDE_CONFIG_DIR: join(fleet.home, "elsewhere"), OPENCODE_PURE: "1" };
  const { checks } = await fleet.ok(["doctor"], { env });
  const found = checks
    .filter(({ name }) => name.endsWith(" setting"))
    .map(({ status, detail }) => `${status} ${detail.split(": ")[0].replace(`${fleet.home}/`, "")}`);
  expect(found).toEqual([
    'ok editorMode = "vim" in elsewhere/settings.json',
    "ok statusLine in elsewhere/settings.json",
    'ok CLAUDE_CODE_SIMPLE = "1" in project/.claude/settings.local.json',
    "ok tui.vim_mode_default = true in project/.codex/config.toml",
    "warning ui.accessibility.screenReader = true in .gemini/settings.json",
    "ok keybinds in .config/opencode/tui.jsonc",
    'warning OPENCODE_PURE = "1" in the environment',
    expect.stringMatching(/^warning .config.opencode.tui.jsonc leaves no key .* to send a prompt/),
    'ok tuiMode = "regular" in project/.pi/settings.json',
  ]);
});
