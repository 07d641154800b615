import type { PaneRef } from "../model/agent.ts";
import type { Containment } from "../model/containment.ts";
import { codeOf, RadarError } from "../model/errors.ts";
import type { Screen } from "../model/screen/types.ts";
import type { Viewers } from "./viewers.ts";

export interface WorkspaceInfo {
  id: string;
  name: string;
  directory: string;
}

export interface PaneInfo {
  id: string;
  tab: string;
  tabName: string;
  /** A tab can be linked into several workspaces. The first is its home. */
  workspaces: [WorkspaceInfo, ...WorkspaceInfo[]];
  /** Its first process. */
  pid: number;
  tty: string;
  /** When its tab last drew, to the second. */
  activityAt: number;
  dead: boolean;
  inputOff: boolean;
  /** Only from a server that keeps records of agents itself. */
  containment?: Containment;
  /** The id or path of the conversation that such a server resumes in it after a restart. */
  conversation?: string;
}

/** A person's terminal, attached to the server. */
export interface ClientInfo {
  name: string;
  workspace: string;
  pane: string;
  focused: boolean;
  activeAt: number;
  /** The viewer of Radar's that it is in. */
  viewer: string | null;
}

export interface Inventory {
  /** Differs for each instance of the server. */
  birth: string;
  pid: number;
  version: string;
  panes: Map<string, PaneInfo>;
  clients: ClientInfo[];
}

export interface Capture {
  /** Equal for equal screens. */
  raw: string;
  screen(): Screen;
}

export interface Look {
  birth: string;
  /** A pane that has gone is left out. */
  captures: Map<string, Capture>;
  clients: ClientInfo[];
}

export type ReadSource = "visible" | "recent" | "recent-unwrapped";

export interface PaneSize {
  columns: number;
  rows: number;
}

export interface Screens {
  /** The visible rows, with their SGR sequences. */
  peek(pane: PaneRef): Promise<{ text: string; size: PaneSize }>;
  history(
    pane: PaneRef,
    lines: number,
    colourLines?: number,
  ): Promise<{ text: string; alternate: boolean; plainLines?: number }>;
  /** Resizes a pane of Radar's own server that is alone in its tab and that nobody is attached to, and no other. */
  fit(pane: PaneRef, size: PaneSize): Promise<void>;
  /** Gives a pane that is still as `fit` left it its usual size. With no pane, every such pane. */
  unfit(pane?: PaneRef): Promise<void>;
}

/** Where a new tab goes: in a workspace that exists, or in a new one. */
export type Destination = { id: string; directory?: string } | { name: string; directory: string };

/** Where a client of Radar sits, as its environment tells it. */
export interface Caller {
  tmux?: string;
  pane?: string;
  herdr?: { socket: string; pane: string } | undefined;
}

/** Being stopped by Radar, and piping a pane's output into a log. */
type Ability = "stop" | "log";

/**
 * One server of panes. Whatever acts on a pane does so only in the instance of the server that issued its id,
 * and fails with `pane_gone` otherwise. A `server_unresponsive` failure leaves the outcome unknown.
 */
export interface Multiplexer {
  readonly backend: string;
  readonly name: string;
  readonly socket: string;
  /** The server that Radar launches into. In any other it is a guest. */
  readonly own: boolean;
  readonly screens: Screens;
  /** Only Radar's own tmux server has them. */
  readonly viewers: Viewers | null;
  /** What it lacks, each with the words that refuse it. */
  readonly cannot?: Partial<Record<Ability, string>>;

  /** Called when the inventory may have changed. Not every change is announced. */
  onChange: () => void;
  /** Null if the server is not running. Throws if it cannot be read. */
  inventory(): Promise<Inventory | null>;
  /** What there is to say of a server that is not running, beyond that. */
  absence(): string | null;
  /** `styled` tells typed text from placeholders, at some cost. */
  look(panes: readonly string[], styled: boolean): Promise<Look>;
  read(pane: PaneRef, source: ReadSource, lines: number | undefined): Promise<string>;
  /** The directory, foreground command and title of every pane. */
  occupations(): Promise<Map<string, { cwd: string; command: string; title: string }>>;

  /** Starts the server if it is Radar's own tmux and not running. Refuses for a Herdr that is away. */
  start(): Promise<void>;
  /** An empty `argv` runs the user's shell. */
  openTab(destination: Destination, name: string | null, argv: readonly string[]): Promise<PaneRef>;
  split(pane: PaneRef, direction: "right" | "down", cwd: string, argv: readonly string[]): Promise<PaneRef>;
  renameTab(pane: PaneRef, name: string): Promise<void>;
  renameWorkspace(serverBirth: string, workspace: string, name: string): Promise<void>;
  /** Refuses where closing these panes would close others. */
  checkClose?(panes: readonly PaneRef[]): Promise<void>;
  closePanes(panes: readonly PaneRef[]): Promise<void>;
  stop(): Promise<void>;

  /** Each text is a paste of its own. Unbracketed, it arrives as if typed. */
  paste(pane: PaneRef, texts: readonly string[], bracketed: boolean): Promise<void>;
  sendKeys(pane: PaneRef, keys: readonly string[]): Promise<void>;

  /** The caller's own workspace, if it sits in this server. */
  workspaceOf(caller: Caller | undefined, inventory: Inventory): string | null;
  /** Moves a client to a workspace, and with `select` to that pane of it. */
  focus(pane: PaneRef, workspace: string, client: ClientInfo, select: boolean): Promise<void>;
  /** A command that attaches a terminal to this server, at this pane. */
  attachCommand(pane: PaneRef, place: PaneInfo): string[];
  /** Text for the status line of Radar's own server. */
  setStatus(text: string): Promise<void>;

  /** Lets go of the server, and leaves it running. */
  close(): void;
}

export const paneGone = (): RadarError => new RadarError("pane_gone", "The pane has gone, or takes no input.");

export function unlessGone(error: unknown): null {
  if (codeOf(error) === "pane_gone") return null;
  throw error;
}

export function requireAbility({ cannot }: Multiplexer, ability: Ability): void {
  if (cannot?.[ability]) throw new RadarError("unsupported", cannot[ability]);
}
