import type { Task } from "../../features/registry/protocol.ts";
import type { ShownState } from "../../model/state.ts";
import type { Results } from "../../protocol/methods.ts";
import type { Agent, Places } from "../../protocol/views.ts";
import type { Field } from "../../terminal/field.ts";
import type { Clock } from "../view/clock.ts";
import type { Ink } from "../view/theme.ts";

export type SurveyedPane = Results["radar.survey.panes"]["panes"][number];

type Subject =
  /** `handle` is null once it has closed, and only ended agents remember it. */
  | { kind: "workspace"; handle: string | null; server: string; adopted: boolean; host: string; cwd: string }
  | { kind: "tab"; handle: string }
  | { kind: "agent"; agent: Agent }
  | { kind: "pane"; pane: Places["panes"][number]; seen: SurveyedPane | undefined }
  | { kind: "task"; agent: Agent; task: Task; source: "bus" | "facts"; current: boolean }
  | { kind: "subagent"; agent: Agent };

export type Node = Subject & {
  /** It stays the same through every refresh, which is what the selection and the folds hold on to. */
  id: string;
  label: string;
  children: Node[];
};

export type NodeOf<Kind extends Node["kind"]> = Extract<Node, { kind: Kind }>;

/** A line beneath an agent's row, or a fact within it. */
export interface Note {
  text: string | ((clock: Clock) => string);
  ink: Ink;
}

/** One line of the tree. */
export interface Row {
  node: Node;
  /** Set on a line beneath the node's own. */
  note: Note | null;
  /** The connectors to the rows above. */
  prefix: string;
  ancestors: readonly string[];
  /** Null for a leaf. */
  folded: boolean | null;
  /** The most urgent state beneath it. */
  beneath: ShownState | null;
}

export const ORDERS = ["source", "state", "name"] as const;
export const PANE_VIEWS = ["agents", "running", "all"] as const;
export type PaneView = (typeof PANE_VIEWS)[number];

export interface TreeOptions {
  order: (typeof ORDERS)[number];
  paneView: PaneView;
  finished: boolean;
  tasksIn: Record<PaneView, boolean>;
  filter: Field;
  folded: ReadonlySet<string>;
  /** A filter shows its matches whatever was folded, and leaves those folds as they were. */
  foldedInFilter: ReadonlySet<string>;
}
