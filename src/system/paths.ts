import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

export type Env = Readonly<Record<string, string | undefined>>;

export interface Paths {
  configDir: string;
  configFile: string;
  stateDir: string;
  /** Where sockets go, best first: the first can vanish when the user logs out. */
  runtimeDirs: string[];
  store: string;
  /** A cache of what the transcripts say. */
  historyIndex: string;
  /** Where the running daemon records its socket. */
  daemonRecord: string;
  daemonLog: string;
  spool: string;
  /** The hook script, the launcher and the extensions. They find `spool` and `inbox` beside their own folder. */
  assets: string;
  inbox: string;
  /** What dashboards keep: unsent text, and each project's launch options. */
  dashboard: string;
}

export function currentUid(): number {
  return process.getuid?.() ?? 0;
}

export function resolvePaths(env: Env = process.env): Paths {
  const home = env.HOME || homedir();
  // The XDG specification has relative values ignored.
  const xdg = (name: string): string | undefined => (isAbsolute(env[name] ?? "") ? env[name] : undefined);
  const configDir = join(xdg("XDG_CONFIG_HOME") ?? join(home, ".config"), "radar");
  const stateDir = join(xdg("XDG_STATE_HOME") ?? join(home, ".local", "state"), "agent-radar");
  const runtime = xdg("XDG_RUNTIME_DIR");
  return {
    configDir,
    configFile: env.RADAR_CONFIG ? resolve(env.RADAR_CONFIG) : join(configDir, "config.toml"),
    stateDir,
    runtimeDirs: [...(runtime ? [join(runtime, "agent-radar")] : []), `/tmp/agent-radar-${currentUid()}`],
    store: join(stateDir, "radar.db"),
    historyIndex: join(stateDir, "history.db"),
    daemonRecord: join(stateDir, "daemon.json"),
    daemonLog: join(stateDir, "daemon.log"),
    spool: join(stateDir, "spool"),
    assets: join(stateDir, "assets"),
    inbox: join(stateDir, "inbox"),
    dashboard: join(stateDir, "dashboard"),
  };
}
