import type { Cursor, Said, Step } from "../model/conversation.ts";
import type { InputSpec } from "../model/input.ts";
import type { Heard, Signal } from "../model/observation/signals.ts";
import type { ScreenSpec } from "../model/screen/rules.ts";
import type { Layout } from "../model/screen/types.ts";
import type { UsageFormat } from "../model/usage.ts";
import type { Env } from "../system/paths.ts";
import type { Suspect } from "./attribution.ts";
import type { Forking } from "./forking.ts";
import type { QuotaSource } from "./quota.ts";
import type { SettingsSpec } from "./settings.ts";

/** How one kind of agent is recognised, read and driven. Only `name`, `programs` and `screen` are needed to show it. */
export interface Kind {
  name: string;
  /** The names that its process or script goes by. */
  programs: readonly string[];
  brand?: Brand;
  /** The npm package, for a script run by its path. */
  npmPackage?: string;
  /** Its script starts a second process, which does the work; with 2, that one starts a third. */
  relaunches?: boolean | 2;
  /** True for a one-shot, a server or a subcommand: anything but the interactive agent. */
  isHeadless?(args: readonly string[]): boolean;
  /** True for a server that it starts, which goes on to work for other agents too. */
  isSharedServer?(args: readonly string[]): boolean;
  /** True if, run so, its turns may run in a server, and go on there without it. */
  isClient?(args: readonly string[]): boolean;
  /** The oldest version that Radar has been tested with, and takes. */
  oldest?: string;
  /** The newest version that it has been tested with: the one that the rig pins. */
  tested?: string;
  screen: ScreenSpec;
  /** It can work on a conversation that its screen does not show. */
  worksOffscreen?: boolean;
  /** How long its first input box can still give way to a dialog, where that is longer than most. */
  firstBoxMs?: number;
  /** How long it may take to draw anything, where that is longer than most. */
  startMs?: number;
  /** It draws its input box before it can take a prompt, and is up only once Radar's extension or its title says so. */
  drawsEarly?: boolean;
  /** What it puts at the start of its terminal's title. */
  titleMark?: RegExp;

  /** Variables by which its children know that they run inside it. No new agent inherits them. */
  identityVariables?: RegExp;
  /** Variables that say where its conversations live. These alone are stored. */
  homeVariables?: readonly string[];
  /** Files that `wire` points at, by their names in the assets folder. */
  assets?(folder: string): Record<string, string>;
  /** Code that runs inside it. The build bundles each source, a path under src/, as the asset of that name. */
  extensions?: Record<string, string>;
  /** Adds Radar's hooks or extension to one launch. */
  wire?(launch: Launch): Wiring;
  /** Its flags that choose a model. Radar uses the first. */
  modelFlags?: readonly [string, ...string[]];
  oneShot?: OneShot;
  /** Another name by which harness.toml may ask for it. It is one of `programs`. */
  harnessAlias?: string;
  /** What answers its trust dialog for all the worktrees of a repository. */
  worktreeTrustStep?: string;
  /** The conversation that a command line names, for a kind that does not report it. */
  sessionIn?(args: readonly string[]): string | null;
  /** For a kind with no `resume`: the arguments that hold for each new conversation. */
  lasting?(args: readonly string[]): string[];
  /** Absent unless it can open a conversation by its id. "The last one" may be another agent's. */
  resume?: {
    /** The arguments that hold for every start: no first prompt, and no choice of conversation. */
    lasting(args: readonly string[]): string[];
    args(lasting: readonly string[], sessionId: string): string[];
    /** Given the id of a conversation that has gone, it opens an empty one and says nothing. */
    opensEmpty?: true;
    /** The id under which a conversation has gone on since its agent left the pane, if it has. */
    movedTo?(sessionId: string, env: Env, lastScreen: string): string | null;
    /** Loads what reads the settings that a running agent has only in memory, for its sleep. */
    keep?(): Promise<(session: Session) => Kept | Promise<Kept>>;
    /** Loads what gives lasting arguments that allow no more than was last chosen, or null if these will do. */
    narrow?(): Promise<(chosen: Chosen) => string[] | null | Promise<string[] | null>>;
    /** The process that has a conversation open, for a kind that keeps a list of them. */
    heldBy?(sessionId: string, env: Env): number | null;
  };
  fork?(): Promise<Forking>;

  decodeHook?(payload: unknown): Signal[];
  /** Reads the files that the agent keeps by itself. */
  openFeed?(agent: ObservedAgent): Feed;
  input?: InputSpec;
  /** Its settings that bear on Radar, for `radar doctor`. */
  settings?: SettingsSpec;
  integration?: Integration;
  /** How it gets Radar's tools. With no `wire`, it takes them only from its own settings. */
  tools?: {
    wire?(launch: Launch): Wiring;
    /** It takes prompts while its servers are starting, and sends those to its model without their tools. */
    loadsLate?: boolean;
    settings: ToolSettings;
  };
  transcripts?: Transcripts;
  quota?: QuotaSource;
  usage?: UsageFormat;
}

/** An agent at rest, as it is about to sleep or has just woken. */
export interface Session {
  /** The lasting arguments that it runs with. */
  args: string[];
  screen: Layout | null;
  lines: string[];
  model: string | null;
  /** It has said how many prompts it has scheduled, as its last turn ended. */
  counted: boolean;
  /** What this process has written to its transcript, newest first: the lines that match. */
  records(match: RegExp): AsyncIterable<unknown>;
}

/** What is known of an agent's permissions, whether or not it still runs. `records` are of its whole conversation. */
export interface Chosen extends Pick<Session, "args" | "records"> {
  modes: readonly string[];
}

export interface Kept {
  /** The lasting arguments that bring it back as it is now. */
  args: string[];
  /** What a wake is checked by: its permission mode, and any other setting that it shows. */
  mode: string | null;
  /** Why a resume would lose something. It completes "it cannot sleep, because…". */
  refusal?: string | undefined;
}

/** How the dashboard shows a vendor. */
export interface Brand {
  /** One character. A kind's initial by default. */
  mark?: string;
  /** Its code point in the Herdr Agent Icons Max font. */
  logo?: number;
  colour?: string;
  /** Characters and other names with which a title may begin, and which the dashboard takes off. */
  titleSigns?: string;
  titleName?: string;
}

/** How it runs one prompt with nobody at it, and exits. It cannot honour a key of harness.toml whose flag is absent. */
export interface OneShot {
  /** `accept` is apart from the other flags, for a program that wants it first. */
  args(accept: string[], flags: string[], prompt: string): string[];
  accept?: string[];
  maxTurns?: string;
  /** The flags for `quiet = true`, and for `quiet = false`. */
  quiet?: string[];
  loud?: string[];
  /** It takes `--model` only with a prompt. */
  modelNeedsPrompt?: boolean;
  /** Its `--model` does not choose among its user's models. */
  noModel?: boolean;
}

/** Where Radar's tools go for good: an entry for its MCP server, or a module of their own. */
export type ToolSettings = { path(env: Env): string } & (
  | { type: "json"; entry(assets: string): object }
  | { type: "toml"; entry(assets: string): string[] }
  | { type: "module"; source(assets: string): string }
);

/** Its saved conversations. `env` says where its home is. */
export interface Transcripts {
  /** All of them, subagents' too. It reads folders and sizes, and as a rule no transcript. */
  list(env: Env): Listed[];
  find(id: string, env: Env): Conversation | null;
  /** Variables that stand for the flags and settings by which one launch keeps its conversations elsewhere. */
  homeOf?(launch: Omit<Launch, "assets">): Record<string, string>;
}

export interface Listed {
  /** The same at every listing. */
  key: string;
  /** It changes whenever the conversation does. */
  version: string;
  updatedAt: number;
  /** Null if it has gone, or is no conversation. */
  open(): Conversation | null;
}

/** Each method reads the disk, and throws if a file goes while it is read. */
export interface Conversation {
  /** The agent's own id. */
  id: string;
  /** For a subagent: the conversation that started it. */
  parent: string | null;
  cwd: string | null;
  /** The file that it is written to. */
  path: string;
  /** The files that change when it does. */
  watched: string[];
  updatedAt(): number;
  version(): string;
  /** What the agent keeps outside the transcript. Steps carry the rest. */
  beside(): Pick<Said, "title" | "todos">;
  subagents(): Conversation[];
  /** Every record written since the cursor, rewound ones too, oldest first. The cursor moves with each step. */
  after(cursor: Cursor): Generator<Step>;
  /**
   * The same records as the agent wrote them, and much faster: it follows no rewind, and may leave out their text, and
   * those that do not match `marks`. Undefined is only a chance to stop. Null says that the file was replaced, and it starts again.
   * One that matches and cannot be read is `UNREADABLE`.
   */
  records(cursor: Cursor, marks: RegExp): Generator<unknown>;
  /** The conversation as it stands, newest step first: from its end, or from before the step at that position. */
  before(position?: number): Generator<Step>;
}

export interface Launch {
  args: readonly string[];
  env: Env;
  cwd: string;
  /** The folder of Radar's hook script and extensions. */
  assets: string;
}

export interface Wiring {
  args: string[];
  env?: Record<string, string>;
  /** If it exits with this status, it is run once more in the same pane, with these arguments. */
  again?: { status: number; args: string[] };
}

/** The running agent that a feed reads. */
export interface ObservedAgent {
  pid: number;
  startedAt: number;
  cwd: string;
  args: readonly string[];
  env: Env;
  sessionId(): string | null;
  /** When its pane last showed a turn begin, or took a prompt from Radar. */
  lastActiveAt(): number | null;
  /** The conversations of the other live agents of this kind in this directory; null where unknown. */
  otherSessions(): (string | null)[];
  /** The last prompt that Radar sent it. Kept only for a kind whose input is `oneAtATime`. */
  sent(): Suspect["sent"];
  /** No turn is running, and none is about to begin with a prompt of Radar's. */
  turnHasEnded(): boolean;
  /** The other live agents of this kind, in any directory. */
  rivals(): Suspect[];
  openFiles(): string[];
  /** A hook has reported from it. */
  isHooked(): boolean;
  /** Its pane's title, and the conversation as the pane shows it. */
  pane(): { title: string; transcript: string };
  /** Names the process outside the pane that runs this conversation and no other, or says that there is none. */
  setConversationPid(pid: number | null): void;
  /** Asks for a poll at this time. */
  pollAt(at: number): void;
  /** Another process, if it is running. */
  otherProcess(pid: number): { startedAt: number; openFiles(): string[] } | null;
}

export interface Feed {
  /** It tells of each prompt that the agent takes. */
  reportsPrompts: boolean;
  /** It tells of each prompt that has passed its user's hooks. The same as `reportsPrompts`, unless it is given. */
  recordsPrompts?: boolean;
  /** True while the agent shows an input box that would lose a prompt. */
  isLoading?(): boolean;
  /** What is new since the last call. The first call gives recent history too. */
  poll(now: number): Heard[];
  /** The files whose changes call for a poll. */
  files(): string[];
}

/** A command in its settings, at `key.command`, that is given figures which Radar can get in no other way. */
export interface StatusLineSetting {
  key: string;
  /** The shell code that goes in front of that command, and what matches it for any state folder. */
  prefix(assets: string): string;
  anyPrefix: RegExp;
}

/** How hooks reach an agent that Radar did not launch. */
export type Integration = { adds: string; path(env: Env): string } & (
  | { type: "hooks"; events: readonly string[]; caveat?: string; statusLine?: StatusLineSetting }
  | {
      type: "extension";
      asset: string;
      /** A module that loads the asset from this quoted URL, and does no harm once that has gone. */
      loader(url: string): string;
    }
);
