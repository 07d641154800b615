import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { block, census, expectRestored, finishTurn, openDashboard, RIBBON, runRadar, selected } from "./real.ts";

test("an empty fleet says what to do, and L launches with the login shell's environment", async () => {
  const fleet = startFleet({ config: "[notify]\ndesktp = false\n" });
  appendFileSync(join(fleet.home, ".profile"), "export FROM_PROFILE=yes\n");
  const { terminal } = await openDashboard(fleet, { before: "FROM_DASHBOARD=yes" });
  await terminal.shows(/No agents yet\..*L +Give an agent a task/s);
  await terminal.shows(/Did you mean\s+"desktop"\?/);

  terminal.press("L");
  await terminal.shows(/Agent +claude/);
  terminal.press("Tab", "no-such-program", "Enter");
  await terminal.shows(/no-such-program.*PATH/);
  terminal.press("L", "Enter");
  await terminal.shows("▌  · § claude");
  const [{ env, cwd }] = await fleet.agent("claude").log("start");
  expect([env.FROM_PROFILE, env.FROM_DASHBOARD, cwd]).toEqual(["yes", undefined, fleet.project]);

  terminal.press("q");
  await expectRestored(terminal, 0);
  await fleet.agent("claude").becomes("idle");
});

test("states and counts are live, the bell rings, and the keys move, stop and start", async () => {
  const fleet = startFleet();
  const [api, docs, web] = [await fleet.launch("api"), await fleet.launch("docs"), await fleet.launch("web")];
  const { terminal } = await openDashboard(fleet);
  await terminal.shows("· 3 idle");
  await api.order({ prompt: "[hang]" });
  await terminal.shows("1 working");
  expect(terminal.fact("#{window_bell_flag}")).toBe("0");

  await finishTurn(docs);
  await block(web);
  await terminal.shows(
    /◐ 1 blocked {2}✓ 1 done {2}. 1 working.*✓ § docs +done.*◐ § web +blocked.*wants to run: npm publish/s,
  );
  await expect.poll(() => terminal.fact("#{window_bell_flag}")).toBe("1");

  for (const [key, name] of [
    ["j", "docs"],
    ["k", "api"],
    ["n", "web"],
    ["n", "docs"],
  ]) {
    terminal.press(key);
    await terminal.shows(selected(name));
  }
  terminal.press("m");
  await docs.becomes("idle");
  terminal.press("x");
  await terminal.shows("Stop docs?");
  terminal.press("Tab", "Enter");
  await terminal.shows(/⊘ § docs +stopped/);
  terminal.press("S");
  await terminal.shows("▌  · § docs");
});

test("R brings back what was lost with the tmux server, in the same conversations", async () => {
  const fleet = startFleet();
  const agents = [await fleet.launch("api"), await fleet.launch("web")];
  for (const agent of agents) await finishTurn(agent);
  const before = await fleet.agents();
  const { terminal } = await openDashboard(fleet);
  await fleet.killServer("radar");
  await terminal.shows(/× 2 lost.*2 agents can be brought back: press R/s);
  terminal.press("R");
  await terminal.shows("Brought back 2 agents.");
  for (const { name, session_id } of before) await fleet.agent(name).becomes({ state: "idle", session_id });
  await terminal.shows("· 2 idle");
});

test("a daemon that crashed comes back by itself, and one that the user stopped does not", async () => {
  const fleet = startFleet();
  const [api] = [await fleet.launch("api"), await fleet.launch("web")];
  await api.get();
  const { terminal } = await openDashboard(fleet);
  terminal.press("j");
  await terminal.shows(selected("web"));
  await fleet.killDaemon();
  await api.order({ prompt: "Say pong" });
  await terminal.shows(/Fleet · current.*✓ § api +done.*▌ {2}· § web/s);

  await fleet.ok(["daemon", "stop"]);
  await terminal.shows(/STALE.*Your agents are fine/s);
  terminal.press("x");
  await terminal.shows("nothing was sent");
  expect((await fleet.ok(["daemon", "status"])).daemon.running).toBe(false);
  terminal.press("C-r");
  await terminal.shows("Fleet · current");
  await terminal.shows(selected("web"));
});

test("ten kills of the daemon and the dashboard leave tmux with the same clients and sessions", async () => {
  const fleet = startFleet();
  await fleet.launch("api");
  const before = census(fleet);
  for (let round = 0; round < 10; round++) {
    const terminal = await fleet.openTerminal();
    const pid = await runRadar(terminal);
    if (round % 2 === 0) {
      terminal.press("Enter");
      await terminal.shows(RIBBON("api"));
    }
    process.kill(pid, "SIGKILL");
    await fleet.killDaemon();
  }
  await openDashboard(fleet);
  await expect.poll(() => census(fleet)).toEqual(before);
  await fleet.agent("api").becomes("idle");
});
