// Where Herdr listens, and which instance of it that is.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import { currentUid, type Env } from "../../system/paths.ts";

export function namesHerdrSocket(env: Env = process.env): boolean {
  return !!(env.HERDR_SOCKET_PATH || env.HERDR_SESSION);
}

/** The socket that the `herdr` command would use. */
export function herdrSocket(env: Env = process.env): string {
  if (env.HERDR_SOCKET_PATH) return resolve(env.HERDR_SOCKET_PATH);
  const folder = join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "herdr");
  const session = env.HERDR_SESSION;
  return session && session !== "default"
    ? join(folder, "sessions", session, "herdr.sock")
    : join(folder, "herdr.sock");
}

/** Never "default": that is a tmux server's name, and publishers take it for one. */
export function herdrName(socket: string): string {
  const folder = dirname(socket);
  return basename(dirname(folder)) === "sessions" ? `herdr-${basename(folder)}` : "herdr";
}

export function notRunning(socket: string): RadarError {
  return new RadarError(
    "server_unavailable",
    `Herdr is not running at ${socket}. Start it yourself: Radar never does.`,
  );
}

/** Herdr restores its pane ids after a restart and has no instance id, but each instance binds a new socket. */
export function birthAt(socket: string): string {
  const refuse = (why: string): RadarError => new RadarError("server_untrusted", `${socket} ${why}.`);
  try {
    const stat = statSync(socket, { bigint: true });
    if (Number(stat.uid) !== currentUid())
      throw refuse(`belongs to another user (uid ${stat.uid}), so Radar stays out of it`);
    if (!stat.isSocket()) throw refuse("is not a socket. Check HERDR_SOCKET_PATH");
    return `herdr-${stat.ino}-${stat.mtimeNs}`;
  } catch (error) {
    if (error instanceof RadarError) throw error;
    throw codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR"
      ? notRunning(socket)
      : refuse(`cannot be reached (${codeOf(error) ?? messageOf(error)})`);
  }
}
