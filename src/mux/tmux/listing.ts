// The commands that describe a server, and the reading of what they print.
import type { ClientInfo, Inventory, PaneInfo, WorkspaceInfo } from "../multiplexer.ts";
import { HOLDER, RELAY, VIEWER_PREFIX } from "./names.ts";
import { type Command, type OutputRecord, recordFormat } from "./syntax.ts";

export const BIRTH_FORMAT = "#{pid}-#{start_time}";

export const DESCRIBE_SERVER: Command[] = [
  ["display", "-p", recordFormat("server", ["pid", "start_time", "version"])],
  [
    "list-clients",
    "-F",
    recordFormat("client", ["client_name", "session_id", "pane_id", "client_flags", "client_activity", "session_name"]),
  ],
];

export const LIST_PANES: Command[] = [
  ["list-sessions", "-F", recordFormat("session", ["session_id", "session_name", "@radar_name", "session_path"])],
  [
    "list-panes",
    "-a",
    "-F",
    recordFormat("pane", [
      "pane_id",
      "window_id",
      "session_id",
      "pane_pid",
      "pane_tty",
      "window_activity",
      "pane_dead",
      "pane_input_off",
      "window_name",
    ]),
  ],
];

/** tmux rewrites some characters in a session's name, so the name as given is kept in an option beside it. */
export function sessionNameFor(name: string): string {
  return name.replace(/[^\p{L}\p{N} _-]/gu, "_").replace(/^_+/, "") || "workspace";
}

const tagged = (records: readonly OutputRecord[], tag: string): string[][] =>
  records.filter((record) => record.tag === tag).map((record) => record.fields);

export function birthIn(records: readonly OutputRecord[]): string {
  return tagged(records, "server")[0]?.slice(0, 2).join("-") ?? "";
}

export function clientsIn(records: readonly OutputRecord[]): ClientInfo[] {
  return tagged(records, "client").flatMap(
    ([name = "", workspace = "", pane = "", flags = "", activity, session = ""]) => {
      const has = (flag: string): boolean => flags.split(",").includes(flag);
      // A control client that takes output is a terminal such as iTerm2. One that takes none is a program.
      if (has("no-output") || !workspace) return [];
      const viewer = session.startsWith(VIEWER_PREFIX) ? session : null;
      return { name, workspace, pane, focused: has("focused"), activeAt: Number(activity) * 1000, viewer };
    },
  );
}

export function inventoryIn(records: readonly OutputRecord[]): Inventory {
  const workspaces = new Map<string, WorkspaceInfo>();
  const viewers = new Set<string>();
  for (const [id = "", session = "", given = "", directory = ""] of tagged(records, "session")) {
    if (session.startsWith(VIEWER_PREFIX)) viewers.add(id);
    // A session renamed in tmux goes by its new name.
    const name = given && session.replace(/~\d+$/, "") === sessionNameFor(given) ? given : session;
    if (session !== HOLDER) workspaces.set(id, { id, name, directory });
  }

  const panes = new Map<string, PaneInfo>();
  const rank = ({ id }: WorkspaceInfo): number => Number(id.slice(1)) + (viewers.has(id) ? 1e9 : 0);
  for (const fields of tagged(records, "pane")) {
    const [id = "", tab = "", session = "", pid, tty = "", activity, dead, inputOff, tabName = ""] = fields;
    const workspace = workspaces.get(session);
    if (!workspace || (tabName === RELAY && viewers.has(session))) continue;
    const all = [workspace, ...(panes.get(id)?.workspaces ?? [])].sort((a, b) => rank(a) - rank(b));
    // A viewer is a pane's home only when its workspace has been closed under it.
    const home = all[0] ?? workspace;
    panes.set(id, {
      id,
      tab,
      tabName,
      workspaces: [home, ...all.slice(1).filter((other) => !viewers.has(other.id))],
      pid: Number(pid),
      tty,
      activityAt: Number(activity) * 1000,
      dead: dead === "1",
      inputOff: inputOff === "1",
    });
  }
  const [pid, , version = ""] = tagged(records, "server")[0] ?? [];
  return { birth: birthIn(records), pid: Number(pid), version, panes, clients: clientsIn(records) };
}
