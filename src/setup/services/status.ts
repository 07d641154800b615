import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolvePaths } from "../../system/paths.ts";
import { isMacos } from "../../system/processes/platform.ts";
import { DAEMON_UNIT, launchdFile, SERVER_UNIT, SOCKET_UNIT, unitFolder } from "../../system/service-manager.ts";

export interface Layout {
  manager: "systemd" | "launchd";
  files: string[];
  /** What `systemctl enable` would make. */
  links: string[];
}

export function serviceLayout(): Layout {
  if (isMacos()) return { manager: "launchd", files: [launchdFile()], links: [] };
  const folder = unitFolder(resolvePaths());
  return {
    manager: "systemd",
    files: [SOCKET_UNIT, DAEMON_UNIT, SERVER_UNIT].map((unit) => join(folder, unit)),
    links: [join(folder, "sockets.target.wants", SOCKET_UNIT), join(folder, "default.target.wants", DAEMON_UNIT)],
  };
}

export function startsAtLogin(): boolean {
  const { files, links } = serviceLayout();
  return [...files, ...links].every((path) => existsSync(path));
}
