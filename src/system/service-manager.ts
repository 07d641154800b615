// Radar's systemd user units and launchd agent, as far as running Radar has to know of them.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { RadarError } from "../model/errors.ts";
import { currentUid, type Paths } from "./paths.ts";

export const SOCKET_UNIT = "radar-control.socket";
export const DAEMON_UNIT = "radar-daemon.service";
export const SERVER_UNIT = "radar-tmux@.service";
/** Set by that unit, to say that the server has had no settings yet. */
export const NEW_SERVER_VARIABLE = "RADAR_NEW_SERVER";

export const LAUNCHD_LABEL = "agent-radar.daemon";
/** Set by the launchd agent, to say that the daemon is launchd's. */
export const LAUNCHD_VARIABLE = "RADAR_LAUNCHD";

export const launchdFile = (): string => join(homedir(), "Library/LaunchAgents", `${LAUNCHD_LABEL}.plist`);
export const launchdDomain = (): string => `gui/${currentUid()}`;
export const launchdTarget = (): string => `${launchdDomain()}/${LAUNCHD_LABEL}`;

export const plistElement = (tag: string, text: string): string =>
  `<${tag}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</${tag}>`;

const MANAGER_TIMEOUT_MS = 20_000;

/** With the name escaped as `systemd-escape` does it, which `%I` in the unit undoes. */
export function serverUnit(name: string): string {
  const escaped = name.replace(/^\.|[^\w.:]/gu, (other) => Buffer.from(other).toString("hex").replace(/../g, "\\x$&"));
  return SERVER_UNIT.replace("@", `@${escaped}`);
}

export const unitFolder = ({ configDir }: Paths): string => join(dirname(configDir), "systemd", "user");
export const hasUnit = (paths: Paths, unit: string): boolean => existsSync(join(unitFolder(paths), unit));

/** Whether systemd made the socket that this process is to serve. It is then descriptor 3. */
export function wasGivenSocket(): boolean {
  return process.env.LISTEN_PID === String(process.pid) && Number(process.env.LISTEN_FDS) >= 1;
}

export function isSupervised(): boolean {
  const { env, pid } = process;
  // launchd gives each job its label, whichever release wrote its file.
  const isLaunchds = !!env[LAUNCHD_VARIABLE] || env.XPC_SERVICE_NAME === LAUNCHD_LABEL;
  return isLaunchds || env.SYSTEMD_EXEC_PID === String(pid) || wasGivenSocket();
}

/** Runs systemctl or launchctl, and fails with what it said. */
export async function askManager(program: string, ...args: string[]): Promise<void> {
  const { execFile } = await import("node:child_process");
  return new Promise((resolve, reject) =>
    execFile(program, args, { timeout: MANAGER_TIMEOUT_MS }, (error, _stdout, stderr) => {
      const said = stderr.trim().split("\n")[0] || (error?.code === "ENOENT" ? "it is not on PATH" : "it failed");
      if (error) reject(new RadarError("service_failed", `${program}: ${said}`));
      else resolve();
    }),
  );
}

export const systemctl = (...args: string[]): Promise<void> => askManager("systemctl", "--user", ...args);
