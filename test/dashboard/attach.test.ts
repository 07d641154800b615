import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { block, census, expectRestored, finishTurn, openDashboard, RIBBON, runRadar, selected } from "./real.ts";

test("Enter attaches through a viewer, Ctrl-q comes back with done cleared, and the shell shows no trace", async () => {
  const fleet = startFleet();
  const [api, web] = [await fleet.launch("api"), await fleet.launch("web")];
  await finishTurn(api);
  const before = census(fleet);
  const { terminal } = await openDashboard(fleet);
  await terminal.shows(/✓ § api +done/);
  terminal.press("Enter");
  await terminal.shows(RIBBON("api"));
  await terminal.shows("PONG");
  terminal.press("q", "j", "[", "]", "C-b", "C-b", "C-\\", "C-\\", "C-b", "z", "PPage", "Escape");
  await expect.poll(() => api.input()).toBe("qj[]\x02\x1c\x02z\x1b[5~\x1b");

  // Another agent's news still rings while this one has the terminal.
  await block(web);
  await expect.poll(() => terminal.fact("#{window_bell_flag}")).toBe("1");

  terminal.press("C-q");
  await terminal.shows("▌  · § api");
  await expect.poll(() => census(fleet)).toEqual(before);
  terminal.press("q");
  await terminal.shows(/^ready\$$/);
  await expectRestored(terminal, 0);
});

test("radar attach comes back in silence, or says that the agent has ended", async () => {
  const fleet = startFleet();
  const api = await fleet.launch("api");
  const terminal = await fleet.openTerminal();
  await runRadar(terminal, { args: "attach api", sign: RIBBON("api") });
  terminal.press("C-q");
  await terminal.shows(/^ready\$$/);
  await expectRestored(terminal, 0);

  await runRadar(terminal, { args: "attach api", sign: RIBBON("api") });
  await api.order({ exit: 3 });
  await terminal.shows(/api.*exited: status 3.*\nready\$$/);
});

test("an agent that exits while attached hands back to the dashboard, which says so", async () => {
  const fleet = startFleet();
  const api = await fleet.launch("api");
  const { terminal } = await openDashboard(fleet);
  terminal.press("Enter");
  await terminal.shows(RIBBON("api"));
  await api.order({ exit: 3 });
  await terminal.shows("api has ended (exited: status 3). S starts it again.");
  await expect.poll(() => census(fleet).sessions).toBe("_radar");
});

test("no viewer outlives a dashboard that is ended while attached, and a crash of the daemon ends no view", async () => {
  const fleet = startFleet();
  const api = await fleet.launch("api");
  const before = census(fleet);
  const attach = async () => {
    const dashboard = await openDashboard(fleet);
    dashboard.terminal.press("Enter");
    await dashboard.terminal.shows(RIBBON("api"));
    return dashboard;
  };

  process.kill((await attach()).pid, "SIGKILL");
  await expect.poll(() => census(fleet)).toEqual(before);

  const { terminal, pid } = await attach();
  await fleet.killDaemon();
  await fleet.startDaemon();
  terminal.press("hello");
  await expect.poll(() => api.input()).toBe("hello");
  process.kill(pid, "SIGTERM");
  await expectRestored(terminal, 143);
  await expect.poll(() => census(fleet)).toEqual(before);
});

test("inside Radar's own server, the user's client borrows a viewer, hops, and is given back", async () => {
  const fleet = startFleet();
  const [, web] = [await fleet.launch("api"), await fleet.launch("web")];
  await fleet.ok(["workspace", "create", "desk"]);
  const terminal = await fleet.openTerminal();
  terminal.run("tmux -L radar attach -t desk");
  await terminal.shows("[desk]");
  const before = census(fleet);

  terminal.run("radar attach api");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-q");
  await terminal.shows("[desk]");

  await runRadar(terminal, { sign: "§ api" });
  terminal.press("Enter");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-b", "l");
  await terminal.shows(RIBBON("web"));
  terminal.press("C-b", "?");
  await terminal.shows("Hop to the next");
  terminal.press("q");
  await terminal.shows(RIBBON("web"));
  await web.order({ exit: 3 });
  await terminal.shows("web has ended");
  terminal.press("Escape", "Up", "Enter");
  await terminal.shows(RIBBON("api"));
  terminal.press("C-q");
  await terminal.shows(selected("api"));
  await expect.poll(() => census(fleet)).toEqual(before);
});
