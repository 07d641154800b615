// Peeking at, attaching to and launching on another machine, in a real terminal and over a transport with no terminal.
import { readdirSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { block, census, expectRestored, openDashboard, runRadar } from "../dashboard/real.ts";
import { addByCommand, startFleets } from "./rig.ts";

test("the dashboard peeks at and attaches to an agent of another machine, and hops between machines", async () => {
  const [here, there] = startFleets();
  const [near, far] = await Promise.all([here.launch("near"), there.launch("far")]);
  await addByCommand(here, "box", there);
  await far.order({ prompt: "Said on the box" });
  const { terminal } = await openDashboard(here, { columns: 140, rows: 30, sign: "box/far" });
  const identity = `${userInfo().username}@${hostname()}`;
  await terminal.shows("radar · all · local");
  terminal.press("G");
  await terminal.shows(`radar · all · ${identity}`);
  await terminal.shows("Said on the box");

  terminal.press("Enter");
  await terminal.shows(/box\/far · idle .*back/);
  await terminal.shows("Said on the box");
  terminal.run("typed from afar é");
  await expect.poll(() => far.prompts()).toEqual(["Said on the box", "typed from afar é"]);
  const size = async () =>
    there.tmux(
      "radar",
      "display",
      "-p",
      "-t",
      (await far.get()).location.pane.split(":")[2],
      "#{pane_width}x#{pane_height}",
    );
  expect(await size()).toBe("140x29");
  here.tmux("terminal", "resize-window", "-t", terminal.pane, "-x", "120", "-y", "26");
  await expect.poll(size).toBe("120x25");

  // The view comes back with the link.
  await here.call("radar.host.reconnect", { host: "box" });
  await far.order({ prompt: "After the cut" });
  await terminal.shows("After the cut");

  await block(near);
  await terminal.shows("1 needs you");
  terminal.press("C-]");
  await terminal.shows(/near · blocked/);
  await expect.poll(() => census(there).sessions.split("\n").sort()).toEqual(["_radar", "project"]);
  terminal.press("C-b", "l");
  await terminal.shows("After the cut");
  await there.ok(["stop", "far"]);
  await terminal.shows("box/far has ended");
  await expect
    .poll(() => readdirSync(join(there.home, "run/agent-radar")).filter((name) => /^pty/.test(name)))
    .toEqual([]);

  // Esc, in a form that joins no other key: keys are ignored just after an attached agent has ended.
  terminal.press("-l", "\x1b[27u");
  terminal.press("L");
  await terminal.shows("Launch an agent on box");
  await terminal.shows(/Agent +claude/);
  terminal.press("Enter");
  await terminal.shows("Launched box/claude");
  expect((await there.agent("claude").get()).cwd).toBe(there.project);
  await there.ok(["daemon", "stop"]);
  await terminal.shows("box is stale. The daemon on box was stopped");
  await terminal.shows(/box\/claude.* stale/);

  terminal.press("q");
  await expectRestored(terminal, 0);
  await runRadar(terminal, { args: "--host box", sign: `radar · all · ${identity}` });
  await terminal.shows(/▌ +⊘ . far/);
  terminal.press("q");
  await expectRestored(terminal, 0);
});
