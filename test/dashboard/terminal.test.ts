import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.ts";
import { isAlive } from "../support/processes.ts";
import { expectRestored, openDashboard, runRadar } from "./real.ts";

test("a signal or a crash restores the terminal", async () => {
  const fleet = startFleet();
  const terminal = await fleet.openTerminal();
  for (const [signal, status] of Object.entries({ SIGTERM: 143, SIGHUP: 129, SIGINT: 130 })) {
    process.kill(await runRadar(terminal), signal);
    await expectRestored(terminal, status);
  }

  const fault = join(fleet.home, "fault.cjs");
  writeFileSync(fault, 'process.on("SIGUSR2", () => { throw new TypeError("a planted fault"); });');
  process.kill(await runRadar(terminal, { before: `NODE_OPTIONS="-r ${fault}"` }), "SIGUSR2");
  await terminal.shows("a planted fault");
  await expectRestored(terminal, 1);
});

test("Ctrl-z gives the shell back, fg redraws at the new size, and the dashboard ends with its terminal", async () => {
  const fleet = startFleet();
  const { terminal, pid } = await openDashboard(fleet);
  terminal.press("C-z");
  await terminal.shows("Stopped");
  fleet.tmux("terminal", "resize-window", "-t", terminal.pane, "-x", "120", "-y", "40");
  terminal.run("fg");
  await terminal.shows(/^╭ Fleet.{112}╮$/m);

  await fleet.killServer("terminal");
  await expect.poll(() => isAlive(pid)).toBe(false);
});
