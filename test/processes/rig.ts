// Real processes on real terminals, reported on without a daemon.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, realpathSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { ProcessReports } from "../../src/daemon/processes/reports.ts";
import { currentPlatform } from "../../src/system/processes/platform.ts";
import { findProgram } from "../../src/system/programs.ts";
import { startFleet } from "../support/fleet.ts";

const NPM_DATE = new Date("1985-10-26T08:15:00Z");

function vacate(path) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  return path;
}

/** A native program that waits when given `-c "read line"`, under any name. */
export function installNative(path) {
  copyFileSync(realpathSync(findProgram("bash", process.env.PATH)), vacate(path));
  return path;
}

export function installText(path, text) {
  writeFileSync(vacate(path), text, { mode: 0o755 });
  utimesSync(path, NPM_DATE, NPM_DATE);
  return path;
}

export function link(path, target) {
  symlinkSync(target, vacate(path));
  return path;
}

export const WAIT = ["-c", "read line"];

export function startRig(platform = "linux") {
  const fleet = startFleet();
  const store = join(fleet.home, "store");
  for (const [name, value] of Object.entries({ PATH: fleet.env.PATH, NIX_STORE_DIR: store, RADAR_PLATFORM: platform }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const { processes, clock } = currentPlatform();
  const records = new Map();
  const trackerIn = (_server, id) => records.has(id) && { record: records.get(id) };
  const newReports = () => new ProcessReports({ clock, observer: { processes, trackerIn } });
  const reports = newReports();

  /** Opens a pane, and waits until it has printed `ready`, if it is going to. */
  async function open(argv, { ready = false, program = null } = {}) {
    const format = "#{pane_id} #{pane_pid} #{pane_tty}";
    const made = fleet.tmux("panes", "-f", "/dev/null", "new-session", "-dP", "-F", format, "env", ...argv);
    const [id, pid, tty] = made.split(" ");
    const target = { server: { status: "running" }, ref: { id }, info: { id, pid: Number(pid), tty, dead: false } };
    const name = () => spawnSync("ps", ["-o", "comm=", "-p", pid], { encoding: "utf8" }).stdout;
    await expect.poll(name).not.toMatch(/^(env|tmux)/);
    if (ready) await expect.poll(() => fleet.tmux("panes", "capture-pane", "-p", "-t", id)).toContain("ready");
    processes.refresh();
    const { birth, startedAt } = processes.info(Number(pid));
    if (program) records.set(id, { kind: "agent", recipe: { kind: "agent", program }, run: { process: birth } });
    // Until then, a change to a file could not be told from one made before the start.
    const aged = () => expect.poll(() => Date.now() - startedAt).toBeGreaterThan(platform === "linux" ? 60 : 2100);
    if (platform === "linux") await aged();
    const report = async (withMetrics = false, by = reports) => (await by.of([target], withMetrics))[0];
    return {
      target,
      birth,
      aged,
      report,
      binary: async (by = reports) => (await report(false, by)).binary,
      type: (...keys) => fleet.tmux("panes", "send-keys", "-t", id, ...keys),
    };
  }
  return { fleet, home: fleet.home, bin: fleet.bin, store, records, reports, newReports, open };
}
