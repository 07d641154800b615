import type { Env } from "./paths.ts";

/**
 * Set on every launch, and inherited by all that the agent starts. It finds children that left the process tree, and is
 * the token by which the tools know their caller.
 */
export const RUN_VARIABLE = "RADAR_RUN_ID";

/** Good for one registration, by the child that it was given to. */
export const SPAWN_TOKEN_VARIABLE = "PI_RADAR_SPAWN_TOKEN";

/** What tmux and Herdr set for each pane, what describes the caller's own terminal, and who the caller is to Radar. */
const IDENTITY = new Set([
  "TMUX",
  "TMUX_PANE",
  "HERDR_ENV",
  "HERDR_WORKSPACE_ID",
  "HERDR_TAB_ID",
  "HERDR_PANE_ID",
  "TERM",
  "TERM_PROGRAM",
  "TERM_PROGRAM_VERSION",
  "COLUMNS",
  "LINES",
  "PWD",
  "OLDPWD",
  "_",
  "RADAR_AGENT_ID",
  "RADAR_SPOOL",
  "RADAR_PORT",
  "RADAR_RUN_TOKEN",
  RUN_VARIABLE,
  SPAWN_TOKEN_VARIABLE,
]);

export function withoutIdentity(env: Env): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !IDENTITY.has(name)) kept[name] = value;
  }
  return kept;
}

const BASIC =
  /^(HOME|USER|LOGNAME|SHELL|PATH|LANG|TZ|TMPDIR|TMUX_TMPDIR|TERMINFO(_DIRS)?|LC_\w+|XDG_\w+|RADAR_(CONFIG|TMUX_SERVER|CONTROL_BACKEND|(CONTROL_)?SOCKET)|(WAYLAND_)?DISPLAY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/;

/** What a fresh login would have, with none of the exports of whichever shell started the daemon. */
export function basicEnvironment(env: Env): Record<string, string> {
  return Object.fromEntries(Object.entries(withoutIdentity(env)).filter(([name]) => BASIC.test(name)));
}

/** From entries of the form `NAME=value`. Any other is left out. */
export function variablesIn(entries: readonly string[]): Record<string, string> {
  const pairs = entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1));
  return Object.fromEntries(pairs.filter((pair) => pair !== undefined));
}
