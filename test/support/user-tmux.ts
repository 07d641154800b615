import { writeFileSync } from "node:fs";
import { join } from "node:path";

const SETTINGS = `
set -g prefix C-a
set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g automatic-rename off
set -g default-command /bin/sh
set-hook -g client-attached 'set -g @attached yes'
set-hook -g client-session-changed 'set -g @switched yes'
`;

/** Starts a personal tmux server with settings of its own, and returns the id of a pane with a shell in it. */
export function startUserServer(fleet, { server = "default", session = "work" } = {}) {
  const file = join(fleet.home, ".tmux.conf");
  writeFileSync(file, SETTINGS);
  return fleet.tmux(
    server,
    "-f",
    file,
    "new-session",
    "-dP",
    "-F",
    "#{pane_id}",
    "-s",
    session,
    "-x",
    "100",
    "-y",
    "30",
  );
}

/** All of a server that a guest could disturb. */
export function footprint(fleet, server = "default") {
  const ask = (...args) => fleet.tmux(server, ...args);
  const panes = ask("list-panes", "-a", "-F", "#{pane_id}").split("\n");
  return {
    options: ["-s", "-g", "-gw"].map((scope) => ask("show", scope)),
    local: panes.flatMap((pane) => ["-q", "-w", "-p"].map((scope) => ask("show", scope, "-H", "-t", pane))),
    hooks: ask("show-hooks", "-g") + ask("show-hooks", "-gw"),
    bindings: ask("list-keys"),
    environment: ask("show-environment", "-g") + ask("show-environment"),
    buffers: ask("list-buffers"),
    clients: ask("list-clients", "-F", "#{client_name} #{client_session} #{client_width}x#{client_height}"),
    layout: ask(
      "list-panes",
      "-a",
      "-F",
      "#{session_name} #{session_attached} #{session_last_attached} #{window_name} #{window_layout} #{window_active} #{pane_active}",
    ),
  };
}
