// The dashboard's state, and the shapes of the things that plug into it.

import type { Fleet } from "../client/fleet.ts";
import type { Node, Order, PaneView } from "../client/tree/types.ts";
import type { Command } from "../commands/command.ts";
import type { ActionIn, KeyContext } from "../config/keys/defaults.ts";
import type { Keymap } from "../config/keys/keymap.ts";
import type { Config } from "../config/schema.ts";
import type { ShownState } from "../model/state.ts";
import type { Method, Params } from "../protocol/methods.ts";
import type { Target, ViewEnd } from "../protocol/screens.ts";
import type { Agent } from "../protocol/views.ts";
import type { Field } from "../terminal/field.ts";
import type { Frame, Rect, Size } from "../terminal/frame.ts";
import type { Input, Mouse } from "../terminal/input.ts";
import type { Line } from "../terminal/spans.ts";
import type { EffectOf, StepOf, WantOf } from "./effects.ts";
import type { Clock } from "./style/clock.ts";
import type { Motion } from "./style/motion.ts";
import type { Display, Ink, Theme } from "./style/theme.ts";

export type Step = StepOf<Dashboard>;
export type Effect = EffectOf<Dashboard>;
export type Want<M extends Method = Method> = WantOf<Dashboard, M>;

export interface DashboardOptions {
  /** Run as a switcher in a tmux popup: the tree alone, closing once an agent has been opened. */
  popup?: boolean;
  /** A label for the header. */
  banner?: string;
  /** Whose daemon it is, as `user@host`, if not simply the local one. */
  identity?: string;
  /** Carry on from `radar attach`, and quit when the user goes back. */
  resume?: ViewEnd;
}

/** How far the tree can be trusted. `stale` keeps the last good one; `unavailable` never had one. */
export type Source = { status: "connecting" | "current" } | { status: "stale" | "unavailable"; cause: string };

export interface Message {
  tone: "info" | "warning" | "error";
  text: string;
}

export interface Outcome extends Message {
  id: number;
  pending: boolean;
}

export type Column = "kind" | "changes" | "context" | "cost" | "model" | "branch" | "origin";
/** Of the widest value in each. */
export type ColumnWidths = Partial<Record<Column | "state", number>> & { name: number };

/** A line beneath an agent's row, or a fact within it. */
export interface Note {
  text: string | ((clock: Clock) => string);
  ink: Ink;
  /** For a fact: the column that it stands in. One with none is a tag of the second line. */
  column?: Column | undefined;
  /** For a line: texts that share it in place of `text`, and the facts at its right. */
  parts?: readonly Note[];
  tags?: readonly Note[];
}

export interface StateLabel {
  mark: string;
  text: string;
  ink: Ink;
  replacesState: boolean;
}

/** One line of the tree. */
export interface Row {
  node: Node;
  /** Set on a line beneath the node's own. */
  note: Note | null;
  /** Its indent, the connectors to the rows above, and its fold mark. */
  prefix: string;
  ancestors: readonly string[];
  /** Null for a leaf. */
  folded: boolean | null;
  /** The most urgent state beneath it. */
  beneath: ShownState | null;
}

export interface TreeOptions {
  order: Order;
  paneView: PaneView;
  finished: boolean;
  tasksIn: Record<PaneView, boolean>;
  filter: Field;
  folded: ReadonlySet<string>;
  /** A filter shows its matches whatever was folded, and leaves those folds as they were. */
  foldedInFilter: ReadonlySet<string>;
}

export interface Details {
  shown: boolean;
  page: string;
  /** The rest belongs to the selected row, and goes when the selection moves. */
  scrolls: Readonly<Record<string, number>>;
  open: ReadonlySet<string>;
  /** The block that the keyboard is on. */
  block: string | null;
  /** Whatever else a page keeps, under its name. */
  kept: Readonly<Record<string, unknown>>;
}

export interface Dashboard extends Fleet {
  options: DashboardOptions;
  home: string;
  cwd: string;
  /** The tmux around this terminal, if there is one. */
  caller: Params<"radar.view.open">["caller"];
  size: Size;
  /** The time of the event being handled. */
  now: number;
  features: readonly DashboardFeature[];
  /** Null until the palette is first opened. */
  commands: readonly Command[] | null;

  config: Config;
  keymap: Keymap;
  display: Display;
  theme: Theme;
  /** What is wrong with the settings, and the notices that the user has cleared. */
  problems: readonly string[];
  cleared: readonly string[];

  source: Source;
  /** By the key of a want. */
  answers: ReadonlyMap<string, { answer?: unknown; failure?: string }>;
  /** The pids of the agents whose program has been replaced, by id. */
  stale: ReadonlyMap<string, number | null>;

  tree: TreeOptions;
  /** The nodes that pass the filter, in order; the lines that show of them; and what both were made from. */
  roots: readonly Node[];
  rows: readonly Row[];
  built: { from: readonly unknown[]; tree: TreeOptions | null; nodes: readonly Node[] };
  columnWidths: ColumnWidths;
  selected: string | null;
  /** Where the last jump to an urgent agent landed. */
  jumpedTo: string | null;
  /** A node to select as soon as it arrives. */
  awaited: string | null;
  /** The index of the first row on show. The wheel lets it leave the selection. */
  scroll: number;
  scrolledAway: boolean;
  marked: ReadonlySet<string>;

  focus: "tree" | "filter" | "details";
  details: Details;
  /** The last one has the keyboard. */
  overlays: readonly Overlay[];
  /** It goes at the next key. Outcomes stay until they are cleared. */
  message: Message | null;
  /** The one that the last key cleared, and that took room on screen when it was pressed. */
  clearedMessage?: Message | null;
  outcomes: readonly Outcome[];
  serial: number;
  /** A view is being opened, or has the terminal. */
  viewing: { id: number; openingSince: number | null } | null;
  /** Until then, keys are the rest of something that was being typed to an agent. */
  ignoreKeysUntil: number;
  /** The live agent last opened, until the next key: if it ends, the user is told. */
  visited: Agent | null;
  /** What features keep between their overlays. See `slot`. */
  slots: Readonly<Record<string, unknown>>;
  /** What outlives the dashboard, as JSON. See `saved`. */
  saved: Readonly<Record<string, unknown>>;
}

/** A place on screen that answers the mouse. The last one drawn wins. */
export interface MouseArea {
  area: Rect;
  click?(state: Dashboard): Step;
  /** The left button went down in it. Its moves and its release follow, wherever they are. */
  drag?(state: Dashboard, mouse: Mouse): Step;
  wheel?(state: Dashboard, direction: 1 | -1): Step;
}

/** What every part of the view is given. */
export interface Scene {
  frame: Frame;
  state: Dashboard;
  theme: Theme;
  clock: Clock;
  motions: Motion[];
  mouseAreas: MouseArea[];
}

export interface OverlayKind<T = unknown, C extends KeyContext = KeyContext> {
  keys: C;
  /** It takes the place of the panels, or of the whole screen. Otherwise it is a dialog over them. */
  covers?: "body" | "screen";
  draw(scene: Scene, data: T, area: Rect): void;
  /** Comes before the key bindings. Null passes the input on to them. */
  intercept?(state: Dashboard, data: T, input: Input): Step | null;
  onAction(state: Dashboard, data: T, action: ActionIn<C>): Step;
  /** Names what has been typed into it, and would be lost with it. */
  unsent?(state: Dashboard, data: T): string[];
  /** Input that no binding took. */
  onInput?(state: Dashboard, data: T, input: Input): Step;
  /** Runs after every event while it has the keyboard. */
  settle?(state: Dashboard, data: T): Step | null;
  wants?(state: Dashboard, data: T): Want[];
  /** The id of the agent on which it takes the actions that work `anywhere`. */
  actsOn?(data: T): string | undefined;
  /** Whether an action is worth a hint now. */
  offers?(state: Dashboard, data: T, action: ActionIn<C>): boolean;
}

export interface Overlay {
  kind: OverlayKind;
  data: unknown;
}

export interface PageLine {
  line: Line;
  /** The block that this line's marker opens and closes. */
  block?: string;
  /** The page's own cursor is here, so a move of it scrolls this line into view. */
  cursor?: boolean;
  /** The last whose columns hold the click wins. */
  clicks?: { from: number; to: number; act(state: Dashboard): Step }[];
}

export interface PageScene extends Pick<Scene, "state" | "theme" | "clock"> {
  node: Node;
  width: number;
}

export interface Page {
  title: string;
  /** The title of the page that it follows. Otherwise it comes in the order of the features. */
  after?: string;
  /** Its heading stays behind `More…` until one such page is on show. */
  diagnostic?: boolean;
  /** It is also offered for a `vacant` row. */
  needsNoAgent?: boolean;
  /** It makes much garbage that outlives a frame, so the heap is kept tight while it is on show. */
  churns?: boolean;
  /** Runs after every event while it is on show. */
  settle?(state: Dashboard): Step | null;
  offered?(state: Dashboard, node: Node): boolean;
  wants?(state: Dashboard, node: Node): Want[];
  /** A page either gives lines, which scroll, or draws itself. */
  lines?(scene: PageScene): PageLine[];
  draw?(scene: Scene, node: Node, area: Rect): void;
  /** The actions that work `anywhere` work from it too. */
  acts?: boolean;
  /** Keys of its own, which come before those of the details. */
  keys?: KeyContext;
  /** Comes before the key bindings. Null passes the input on to them. */
  intercept?(state: Dashboard, input: Input): Step | null;
  /** Whether one of its own actions is worth a hint now. */
  offers?(state: Dashboard, action: string): boolean;
  /** Null leaves the action to the details. */
  onAction?(state: Dashboard, node: Node, action: string): Step | null;
}

export interface Action {
  /** Why it cannot be taken now. */
  whyNot?(state: Dashboard): string | null;
  run(state: Dashboard): Step;
  /** Its key also works in the inbox, the popup and on a page that `acts`, on the agent shown there. */
  anywhere?: boolean;
  /** Its word in the footer, while it is worth offering. One that `whyNot` refuses is never offered. */
  hint?(state: Dashboard): string | false | null | undefined;
  /** Its place in the footer, the lowest first: answers 0, open 10, reply 20, review 30. By default 50. */
  rank?: number;
}

/** One more thing that the inbox can do with an item. It is listed with its key. */
export interface InboxOffer {
  action: ActionIn<"inbox">;
  label: string;
  run(state: Dashboard): Step;
}

/** What a feature adds to the dashboard. `entries/dashboard.ts` lists them. */
export interface DashboardFeature {
  actions?: Partial<Record<ActionIn<"tree">, Action>>;
  /** Takes an action of another feature over, for some rows. Null leaves it be. */
  overrideAction?(state: Dashboard, action: ActionIn<"tree">): Step | null;
  /** Shows what the user asked for with the key that ended a view. */
  resume?(state: Dashboard, end: ViewEnd): Step | null;
  pages?: readonly Page[];
  /** Keeps an action of the tree out of the footer. */
  withholds?(state: Dashboard, action: ActionIn<"tree">): boolean;
  /** Adds `vacant` rows to the fleet, after each push. */
  addRows?(fleet: Fleet, before: Fleet): Fleet;
  /** False leaves an agent out of the tree. */
  shows?(state: Dashboard, agent: Agent): boolean;
  /** Words that stand for the agent's state in its row, with their own mark. They are never dropped. */
  stateLabel?(state: Dashboard, agent: Agent): StateLabel | null;
  /** What it works on, or answered, for the second line of its row. */
  work?(state: Dashboard, agent: Agent): Note[];
  /** More facts for its row; lines beneath its second, for what must not be missed; lines of the Overview. */
  facts?(state: Dashboard, agent: Agent): Note[];
  notes?(state: Dashboard, agent: Agent): Note[];
  overview?(scene: PageScene, agent: Agent): [label: string, value: string | null | undefined | false][];
  /** What the inbox says of an item, beside what it asks or how it ended. */
  inboxLines?(scene: Scene, agent: Agent, width: number): Line[];
  /** What goes on the Overview after those lines, for any kind of node. */
  overviewEnd?: Pick<Page, "wants" | "lines">;
  /** Why an ended agent cannot be started. */
  whyCannotStart?(state: Dashboard, agent: Agent): string | null | undefined;
  /** Whose machine the selected row is on, as `user@host`, if it is another. */
  identity?(state: Dashboard): string | null;
  inboxOffers?(state: Dashboard, agent: Agent): InboxOffer[];
  /** What the header shows beside its counts, in ever shorter forms. */
  gauges?(scene: Scene): Line[];
  /** What the header names in place of `all`. */
  scope?(state: Dashboard): string | null;
  /** What stays under the header for as long as it is true. */
  notices?(state: Dashboard): Message[];
  /** Names what the user has written and not sent, which quitting would lose. */
  unsent?(state: Dashboard): string[];
  /** What an empty fleet suggests: a key, and what it does. The last feature's come first. */
  suggestions?(state: Dashboard): [what: string, outcome: string][];
  /** What the palette offers for a command's first argument, by that input's key. */
  candidates?(state: Dashboard, input: string): string[];
}

export function selectedNode({ rows, selected }: Dashboard): Node | undefined {
  return rows.find((row) => row.node.id === selected)?.node;
}

export function selectedAgent(state: Dashboard): Agent | undefined {
  return state.selected === null ? undefined : state.agents.get(state.selected);
}

/** The pane through which a node is read. A task's is its owner's. */
export function targetOf(node: Node): Target | null {
  if ("agent" in node) return { agent: node.agent.id };
  return node.kind === "pane" ? { pane: node.pane.id } : null;
}

export const withDetails = (state: Dashboard, change: Partial<Details>): Dashboard => ({
  ...state,
  details: { ...state.details, ...change },
});

export const idOfTarget = (target: Target): string => ("agent" in target ? target.agent : target.pane);

/** A typed place in `slots`. */
export function slot<T>(
  name: string,
  initial: T,
): { get(state: Dashboard): T; set(state: Dashboard, value: T): Dashboard } {
  return {
    get: ({ slots }) => (name in slots ? (slots[name] as T) : initial),
    set: (state, value) => ({ ...state, slots: { ...state.slots, [name]: value } }),
  };
}

export function toggled<T>(set: ReadonlySet<T>, item: T, on = !set.has(item)): Set<T> {
  const next = new Set(set);
  if (on) next.add(item);
  else next.delete(item);
  return next;
}
