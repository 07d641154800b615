import { connect, findDaemon } from "../client/connect.ts";
import type { Hello } from "../protocol/views.ts";
import { ensurePrivateFolder, writeAtomically } from "../system/files.ts";
import { resolvePaths } from "../system/paths.ts";
import { hasUnit, SOCKET_UNIT, systemctl } from "../system/service-manager.ts";
import { sanitise } from "../terminal/text.ts";
import { type CommandResult, type CommandSet, command, request } from "./command.ts";
import { table } from "./format/agent.ts";

function status(daemon: Hello | undefined): CommandResult {
  const { pid = null, version = null, socket = null } = daemon ?? {};
  return {
    json: { daemon: { running: daemon !== undefined, pid, version, socket } },
    text: daemon
      ? [`The daemon is running: version ${version}, pid ${pid}, at ${socket}`, ...daemon.problems]
          .map(sanitise)
          .join("\n")
      : "The daemon is not running.",
  };
}

/** Keeps it stopped until Radar is next used. Returns whether it was running. */
export async function stopDaemon(): Promise<boolean> {
  const paths = resolvePaths();
  const running = await findDaemon();
  // The socket first, or the next connection would start the daemon again.
  if ((running?.daemon.supervised ?? true) && hasUnit(paths, SOCKET_UNIT))
    await systemctl("stop", SOCKET_UNIT).catch(() => {});
  await running?.client.call("radar.daemon.stop", {}).catch(() => {});
  await running?.client.closed;
  if (running) return true;
  // It may have crashed, and a status bar would then start it again.
  ensurePrivateFolder(paths.stateDir);
  writeAtomically(paths.daemonRecord, '{"stopped":true}\n');
  return false;
}

export const DAEMON: CommandSet = {
  commands: [
    command({
      name: "daemon start",
      summary: "Start the daemon in the background",
      access: "act",
      input: {},
      async run(_input, { daemon }) {
        const connection = await connect();
        daemon.use(connection);
        return status(connection.daemon);
      },
    }),
    command({
      name: "daemon stop",
      summary: "Stop the daemon; the agents keep running",
      access: "act",
      input: {},
      async run() {
        const stopped = await stopDaemon();
        return { ...status(undefined), ...(stopped && { text: "Stopped the daemon. The agents keep running." }) };
      },
    }),
    command({
      name: "daemon status",
      summary: "Show whether the daemon is running",
      example: "--json",
      access: "read",
      input: {},
      async run() {
        const running = await findDaemon();
        running?.client.close();
        return status(running?.daemon);
      },
    }),
    command({
      name: "daemon reload",
      summary: "Read the settings and harness.toml again, and report their problems",
      access: "act",
      input: {},
      async run(_input, { daemon }) {
        const json = await daemon.call("radar.daemon.reload", {});
        const text = json.problems.map(sanitise).join("\n") || "Reloaded the settings.";
        return { json, text, failed: json.problems.length > 0 };
      },
    }),
    command({
      name: "server status",
      summary: "Show Radar's tmux server, and the others that it watches",
      access: "read",
      input: {},
      async run(_input, { daemon }) {
        const { server, servers } = await daemon.call("radar.server.status", {});
        const rows = servers.map(({ name, own, status, version, socket, problem }) => [
          name,
          own ? "own" : "adopted",
          status,
          version,
          socket,
          problem ?? "",
        ]);
        return {
          json: { server: { ...server, running: server.status === "running" }, servers },
          text: table([["NAME", "ROLE", "STATUS", "TMUX", "SOCKET", ""], ...rows]),
        };
      },
    }),
    command({
      name: "server stop",
      summary: "Stop Radar's tmux server, if it has no panes",
      access: "act",
      input: {},
      run: request("radar.server.stop", () => "Radar's tmux server is stopped."),
    }),
  ],
  groups: { daemon: "The daemon; with no command, run it in the foreground", server: "The tmux servers" },
};
