// The tmux on this machine: where its program and its sockets are, and whether they can be used.

import { spawnSync } from "node:child_process";
import { realpathSync, statSync } from "node:fs";
import { createConnection } from "node:net";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Config } from "../../config/schema.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import { attempt } from "../../model/values.ts";
import { withoutTilde } from "../../model/words.ts";
import { currentUid, type Env } from "../../system/paths.ts";
import { findProgram } from "../../system/programs.ts";

const HOW_TO_INSTALL = "Install tmux 3.2 or later (apt install tmux, dnf install tmux, brew install tmux).";

export function findTmux(): { path: string; version: string } {
  const path = findProgram("tmux", process.env.PATH);
  if (!path) throw new RadarError("tmux_missing", `tmux is not on PATH. ${HOW_TO_INSTALL}`);
  const printed = spawnSync(path, ["-V"], { encoding: "utf8", timeout: 10_000 }).stdout?.trim() ?? "";
  if (!printed.startsWith("tmux "))
    throw new RadarError("tmux_missing", `${path} does not run as tmux. ${HOW_TO_INSTALL}`);
  const version = printed.slice("tmux ".length);
  // A build from the main branch has no number.
  const [, major = "99", minor = "0"] = /(\d+)\.(\d+)/.exec(version) ?? [];
  if (Number(major) * 100 + Number(minor) < 302) {
    throw new RadarError("tmux_too_old", `tmux ${version} is too old. ${HOW_TO_INSTALL}`);
  }
  return { path, version };
}

/** One spelling for each socket, as far as its folders exist. */
function canonicalSocket(path: string): string {
  const real = attempt(() => realpathSync(path));
  return real ?? (path === dirname(path) ? path : join(canonicalSocket(dirname(path)), basename(path)));
}

/** The socket of `tmux -L name`, or of `tmux -S path`. */
export function socketOf(nameOrPath: string, env: Env = process.env): string {
  const folder = join(env.TMUX_TMPDIR || "/tmp", `tmux-${currentUid()}`);
  return canonicalSocket(nameOrPath.includes("/") ? nameOrPath : join(folder, nameOrPath));
}

export function ownServerName({ daemon }: Config): string {
  return process.env.RADAR_TMUX_SERVER || daemon.tmux_server;
}

export function adoptedSockets({ adopt }: Config): string[] {
  return adopt.enabled ? ["default", ...adopt.servers].map((server) => socketOf(withoutTilde(server, homedir()))) : [];
}

/** The server and session named by a `TMUX` variable. */
export function parseTmuxVariable(value: string | undefined): { socket: string; pid: number; session: string } | null {
  const [, socket, pid, session] = /^(.+),(\d+),(-?\d+)$/s.exec(value ?? "") ?? [];
  return socket ? { socket: canonicalSocket(socket), pid: Number(pid), session: `$${session}` } : null;
}

/** `stale`: the file is there, as tmux leaves it, and no server is behind it. */
export async function probeSocket(socket: string): Promise<"listening" | "stale" | "missing"> {
  const refuse = (why: string): RadarError => new RadarError("server_untrusted", `${socket} ${why}.`);
  try {
    const stat = statSync(socket);
    if (stat.uid !== currentUid()) throw refuse(`belongs to another user (uid ${stat.uid}), so Radar stays out of it`);
    if (!stat.isSocket()) throw refuse("is not a socket");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return "missing";
    throw codeOf(error) === "EACCES" ? refuse("is in a folder that belongs to another user") : error;
  }
  return new Promise((resolve) => {
    const probe = createConnection(socket, () => {
      probe.destroy();
      resolve("listening");
    });
    // A full backlog is a server that is there and not accepting.
    probe.on("error", (error) => resolve(codeOf(error) === "EAGAIN" ? "listening" : "stale"));
  });
}
