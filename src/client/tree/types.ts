import type { Results } from "../../protocol/methods.ts";
import type { Agent, Places } from "../../protocol/views.ts";

export type SurveyedPane = Results["radar.survey.panes"]["panes"][number];
export type SurveyedTasks = Results["radar.survey.tasks"]["tasks"];
type Task = SurveyedTasks[string]["tasks"][number];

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

export const ORDERS = ["source", "state", "name"] as const;
export type Order = (typeof ORDERS)[number];
export const PANE_VIEWS = ["agents", "running", "all"] as const;
export type PaneView = (typeof PANE_VIEWS)[number];
