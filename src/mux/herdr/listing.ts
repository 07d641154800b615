// Herdr's snapshot as Radar's panes.
import type { Containment } from "../../model/containment.ts";
import type { PaneInfo, WorkspaceInfo } from "../multiplexer.ts";
import type { HerdrPane, Snapshot } from "./wire.ts";

/** What the machine says of a pane's first process. */
export type Root = Pick<PaneInfo, "pid" | "tty" | "activityAt">;

const OWNER_TOKEN = "pi_herdsman_";
const WORKER_TOKEN = "pi_herdsman_parent_session";
/** The only kind that Pi Herdsman manages. */
const MANAGED_KIND = "pi";

function containmentOf(pane: HerdrPane, record: Snapshot["agents"][number] | undefined): Containment | undefined {
  const keys = Object.keys({ ...pane.tokens, ...record?.tokens });
  const owned = keys.some((key) => key.startsWith(OWNER_TOKEN));
  const kind = record?.agent ?? pane.agent ?? null;
  const occupied = record !== undefined || kind !== null;
  if (!owned && !occupied) return undefined;
  return {
    occupant: occupied ? { kind, mayBeManaged: kind === null || kind.toLowerCase() === MANAGED_KIND } : null,
    owner: keys.includes(WORKER_TOKEN) ? "parent" : owned ? "unnamed" : null,
  };
}

/** Closing the workspace of a repository's main checkout closes those of its worktrees too. */
export function closedWith({ workspaces }: Snapshot, id: string): Snapshot["workspaces"] {
  const own = workspaces.find(({ workspace_id }) => workspace_id === id)?.worktree;
  if (!own || own.is_linked_worktree) return [];
  return workspaces.filter(({ workspace_id, worktree }) => workspace_id !== id && worktree?.repo_key === own.repo_key);
}

/** A pane without a root, such as one that Herdr has restored and not yet started, is listed as dead. */
export function panesIn(snapshot: Snapshot, roots: ReadonlyMap<string, Root>): Map<string, PaneInfo> {
  const labels = new Map(snapshot.tabs.map(({ tab_id, label }) => [tab_id, label]));
  const records = new Map(snapshot.agents.map((record) => [record.pane_id, record]));
  const listed = new Map(snapshot.workspaces.map((workspace) => [workspace.workspace_id, workspace]));
  const workspaces = new Map<string, WorkspaceInfo>();
  const panes = new Map<string, PaneInfo>();
  for (const pane of snapshot.panes) {
    const { pane_id: id, tab_id: tab, workspace_id } = pane;
    const { label = workspace_id, worktree } = listed.get(workspace_id) ?? {};
    // A workspace of Herdr's has no directory of its own.
    const directory = worktree?.checkout_path ?? pane.cwd ?? "";
    const workspace = workspaces.get(workspace_id) ?? { id: workspace_id, name: label, directory };
    workspaces.set(workspace_id, workspace);
    const root = roots.get(id);
    panes.set(id, {
      id,
      tab,
      tabName: labels.get(tab) ?? tab,
      workspaces: [workspace],
      ...(root ?? { pid: 0, tty: "", activityAt: 0 }),
      dead: !root,
      inputOff: false,
      containment: containmentOf(pane, records.get(id)),
      conversation: pane.agent_session?.value,
    });
  }
  return panes;
}
