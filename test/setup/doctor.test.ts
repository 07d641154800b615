import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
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
  const { daemon } = await fleet.startDaemon();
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
      /^problem settings: .*desktp.*Did you mean "desktop"\? → Mend it/,
      /^problem notifications: no-such-notifier .* → Mend notify.command/,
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
