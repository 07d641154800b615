import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { askAfterTasks, launch, takeFailedTask } from "../../src/dashboard/launch/tasks.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { startRepository } from "../worktrees/repo.ts";
import { Driver } from "./driver.ts";
import { escapeFrom, openDashboard, runRadar } from "./real.ts";

async function hangUp(terminal, pid) {
  process.kill(pid, "SIGHUP");
  await expect.poll(() => isAlive(pid)).toBe(false);
  return runRadar(terminal);
}

test("a task waits out a trust dialog, and it and a prompt survive a closed terminal", async () => {
  const fleet = startFleet();
  appendFileSync(join(fleet.home, ".profile"), "export SCRIPTED_QUIRKS=trust\n");
  let { terminal, pid } = await openDashboard(fleet, { columns: 120, rows: 36 });
  terminal.press("L", "Fix the login");
  await terminal.shows("Starts fix-login.");
  pid = await hangUp(terminal, pid);
  terminal.press("L", "Enter");
  await terminal.shows(/fix-login +blocked/);

  // It ends at the dialog while no dashboard is open.
  process.kill(pid, "SIGHUP");
  await fleet.ok(["stop", "fix-login"]);
  pid = await runRadar(terminal);
  terminal.press("L");
  await terminal.shows(/Launch an agent.*Fix the login/s);
  terminal.press("Enter");
  const second = fleet.agent("fix-login-2");
  await terminal.shows(/fix-login-2 +blocked/);
  await fleet.ok(["agent", "answer", "fix-login-2", "yes"]);
  await expect.poll(() => second.prompts()).toEqual(["Fix the login"]);

  terminal.press("i", "and the logout");
  await terminal.shows("and the logout");
  await hangUp(terminal, pid);
  terminal.press("G", "i", "Enter");
  await expect.poll(() => second.prompts()).toEqual(["Fix the login", "and the logout"]);
  await escapeFrom(terminal, "Prompt ");
  terminal.press("L");
  await terminal.shows(/Launch an agent.*What should it do\?/s);
});

test.each(["local", "box"])(
  "a task is not offered again if its launch on %s went on without the dashboard",
  async (host) => {
    const [here, there] = startFleets();
    if (host === "box") await addByCommand(here, host, there);
    else await here.startDaemon();
    const fleet = host === "box" ? there : here;
    const options = {
      kinds: ["claude"],
      models: {},
      args: {},
      directory: "/",
      worktree: false,
      base: "",
      orchestrator: false,
    };
    const task = { text: "Fix the login", host: host === "box" ? host : undefined, options };
    const params = { kind: "claude", cwd: fleet.project, name: "fix", prompt: task.text, host: task.host };
    const [{ saved }, request] = launch(new Driver([]).state, params, task);
    await here.call(request.method, request.params, request.id);
    await expect.poll(() => fleet.agent("fix").prompts()).toEqual([task.text]);

    const next = new Driver([]);
    next.state = { ...next.state, saved };
    expect(takeFailedTask(next.state, task.host)).toBeNull();
    await expect
      .poll(async () => {
        const asking = askAfterTasks(next.state).slice(1);
        for (const one of asking) asking.push(...next.finish(one, await here.call(one.method, one.params)));
        return next.state.saved;
      })
      .toEqual({});
  },
);

test("on the command line only an unnamed worktree's branch comes from the prompt, and names never collide", async () => {
  const { fleet, main } = startRepository();
  const namesOf = ({ agent }) => `${agent.name} ${main.git("-C", agent.cwd, "branch", "--show-current").trim()}`;
  const launch = (...args) => fleet.ok(["launch", "claude", "--worktree", "--no-wait", ...args]).then(namesOf);
  expect(await launch("--prompt", "Fix the login")).toBe("claude radar/fix-login");
  expect(await launch("--prompt", "Fix the login")).toBe("claude-2 radar/fix-login-2");
  expect(await launch("--prompt", "Fix the login", "--name", "mine")).toBe("mine radar/mine");
  const params = { kind: "claude", cwd: fleet.project, worktree: {}, name_from: "prompt" };
  const named = (prompt) => fleet.call("radar.agent.launch", { ...params, prompt }).then(namesOf);
  expect((await Promise.all(["修复登录 🚀", "修复登录", "🚀"].map(named))).sort()).toEqual([
    "claude-3 radar/claude-3",
    "修复登录 radar/修复登录",
    "修复登录-2 radar/修复登录-2",
  ]);
});
