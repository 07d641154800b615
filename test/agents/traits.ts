// What the shared tests must know of each real agent. A kind's file in kinds/ exports, as its default, what differs
// from DEFAULTS. A case that cannot apply to a kind skips with the reason: see NEEDS.
import { test } from "vitest";
import type { Kind } from "../../src/agents/kind.ts";
import { kindNamed } from "../../src/agents/kinds.ts";
import { KINDS, type Rig } from "./rig.ts";

/** Changes an agent's settings before it starts. It may return arguments for the agent. */
type SetUp = (rig: Rig) => string[] | undefined;
/** The name and the input of a call of one of the agent's own tools. */
type ToolCall = [tool: string, input: object];

export const DEFAULTS = {
  // Starting
  /** Its screen once it takes typing. */
  ready: /mock-1/,
  /** How `--model` names the mock's second model. */
  otherModel: "mock-2",
  /** What goes before a first prompt on its command line. Null if it takes none. */
  promptFlags: [] as string[] | null,
  /** Arguments with which a command runs unasked, where the rig's own are in a test's way. */
  approving: [] as string[],
  /** Whether it asks to trust a folder: never, once for a repository, for each path unless its parent is trusted, or for each. */
  trust: null as null | "repository" | "path" | "each",
  /** Files without which it does not ask. */
  trustFiles: {} as Record<string, string>,
  /** Its answer to the dialog that Radar's installed hooks bring up, if they bring up one. */
  trustsHooks: null as string | null,
  /** On the macOS path, only its integration tells Radar its conversation. */
  needsIntegrationOnMac: false,

  // Its commands. Null if it has none.
  newConversation: "/new" as string | null,
  modelPicker: "/model" as string | null,
  compact: "/compact" as string | null,
  /** The keys that empty its input box. */
  clearDraft: ["C-u"],

  // Turns
  /** Its state after "no": `done` if the turn goes on. */
  afterDenial: "idle" as "idle" | "done",
  /** It has a tool for the mock's `[ask]`, and one for `[sub]`. */
  asksQuestions: true,
  hasSubagents: true,
  /** It asks before the mock's `[edit]`. */
  asksToEdit: true,
  /** It shows a reply as that arrives. */
  streams: true,
  /** The first of three lines of a command, which must not be one that it runs unasked. */
  firstLine: "echo harmless",
  /** It asks again after a status of 500. */
  retries: true,
  /** It has a key to send a prompt that no dialog takes. */
  hasSafeKey: true,
  /** Radar pastes its prompts. */
  takesPastes: true,
  /** What the model gets of a hard prompt in delivery.test.ts. Null if Radar must refuse that one. */
  received: (sent: string, _name: string): unknown => sent,
  shell: (command: string): ToolCall => ["bash", { command }],
  /** A prompt that makes it ask leave to run this command. */
  asksToRun: (command: string): string => `go [sh ${command}]`,

  // Dialogs
  /** The key that selects the second choice of a permission dialog, the fewest rows that show it, and how it looks. */
  secondChoice: { key: "Down", rows: 8, shown: /[❯›●>] 2\./ },
  /** Gives it this MCP server under the name `shop`, and has it ask before each call. Null if it never asks. */
  addMcpServer: null as null | ((rig: Rig, server: { command: string; args: string[] }) => void),
  /** Its tool for several questions, and the keys of a question that takes several answers, and of one that takes one. */
  severalQuestions: null as null | { tool: string; several: object; one: object; inOddSettings?: boolean },

  // Its user's settings. Null if it has no such setting.
  /** They change its screen, or the keys of its dialogs. */
  oddSettings: null as SetUp | null,
  vim: null as SetUp | null,
  /** Enter makes a new line, and other keys send and interrupt. */
  rebound: null as SetUp | null,
  /** A hook that turns away any prompt with SECRET in it, saying "no secrets here". */
  guard: null as null | { setUp: SetUp; givesReason?: boolean; seesSteered?: boolean },
  /** Its usual screen, and what gives it the other. With `unread`, Radar cannot read that one, which shows this when ready. */
  screens: { usual: "inline" } as { usual: "inline" | "alternate"; other?: SetUp; unread?: RegExp },

  // Conversations
  /** A `find -name` pattern for the files that hold this conversation. */
  savedAs: (id: string): string => `*${id.slice(0, 8)}*.jsonl`,
  /** A model that it asks for by name in a fork, where that is not `otherModel`. */
  forkModel: null as string | null,
  forksElsewhere: true,
  /** It asks its model for a title. If not, the first prompt is the title. */
  asksForTitle: true,
  /** What it needs to keep a todo list, and its row's plan after the mock's `[todo]`: null if it has no such list. */
  planning: {} as { setUp?: SetUp; args?: string[]; env?: Record<string, string>; plan?: object | null },
  usage: {} as {
    setUp?: SetUp;
    /** Its context window, if it is known. */
    window?: number;
    contextHasOutput?: boolean;
    omitsCompaction?: boolean;
    omitsReasoning?: boolean;
    /** What it shows after a compaction. */
    compacted?: RegExp;
    /** The cost of these replies, where that is not at the test's prices for mock-1. */
    cost?(served: object[], total: Record<string, number>): number;
  },

  // One-shots and orchestration
  /** What a one-shot's log holds, and what it holds with `quiet = false`. */
  quietLog: /^PONG$/m,
  loudLog: /^\{.*PONG/m,
  /** What the log holds, if even `auto_accept` keeps it in a sandbox. */
  sandboxedLog: null as string | null,

  /** Cases that cannot apply for any other cause: a part of the test's name, and the reason. */
  skips: {} as Record<string, string>,
};

export type Traits = typeof DEFAULTS;

const FILES = import.meta.glob<Partial<Traits>>("./kinds/*.ts", { eager: true, import: "default" });

export const traitsOf = (kind: string): Traits => ({ ...DEFAULTS, ...FILES[`./kinds/${kind}.ts`] });

/** What its screen shows early in the mock's `[slow]` turn. */
export const underWay = (kind: string): string => (traitsOf(kind).streams ? "Step 2" : "2s");

/** What a case may need, and why it is skipped for a kind without it. */
const NEEDS = {
  resume: [(kind) => kind.resume, "cannot resume a conversation by its id"],
  fork: [(kind) => kind.fork, "cannot fork"],
  forkElsewhere: [(kind, traits) => kind.fork && traits.forksElsewhere, "cannot fork into another directory"],
  sleep: [(kind) => kind.resume?.keep, "cannot sleep"],
  transcripts: [(kind) => kind.transcripts, "keeps no conversation that Radar reads"],
  usage: [(kind) => kind.usage, "records no usage"],
  integration: [(kind) => kind.integration, "has no integration"],
  tools: [(kind) => kind.tools, "cannot be given Radar's tools"],
  launchTools: [(kind) => kind.tools?.wire, "takes Radar's tools only from its own settings"],
  model: [(kind) => kind.modelFlags, "has no flag for a model"],
  oneShot: [(kind) => kind.oneShot, "has no one-shot"],
  accept: [(kind) => kind.oneShot?.accept, "has no flag that accepts everything"],
  steer: [(kind) => kind.input?.steers !== false, "takes no prompt in the middle of a turn"],
  firstPrompt: [(_, traits) => traits.promptFlags, "takes no prompt on its command line"],
  trust: [(_, traits) => traits.trust, "never asks to trust a folder"],
  mcp: [(_, traits) => traits.addMcpServer, "asks nothing about MCP tools"],
  severalQuestions: [(_, traits) => traits.severalQuestions, "has no question with several answers"],
  vim: [(_, traits) => traits.vim, "has no vim mode"],
  rebound: [(_, traits) => traits.rebound, "has no keys to rebind"],
  guard: [(_, traits) => traits.guard, "has no hook that turns a prompt away"],
  otherScreen: [(_, traits) => traits.screens.other, "has only one screen"],
} satisfies Record<string, [(kind: Kind, traits: Traits) => unknown, string]>;

type Need = keyof typeof NEEDS;

export const has = (kind: string, need: Need): boolean => !!NEEDS[need][0](kindNamed(kind), traitsOf(kind));

/** `test`, for a case that needs these of the kind. */
export function needing(kind: string, ...needs: Need[]) {
  const lacking = needs.find((need) => !has(kind, need));
  return lacking ? (name: string) => test(name, ({ skip }) => skip(`${kind} ${NEEDS[lacking][1]}`)) : test;
}

/** `test.each(KINDS)`, for a case that needs these. */
export function eachKind(...needs: Need[]) {
  return (name: string, run: (kind: string) => Promise<unknown>) => {
    for (const kind of KINDS) needing(kind, ...needs)(name.replace("%s", kind), () => run(kind));
  };
}

/** The reason that a kind's `skips` gives for the test of this full name. */
export function reasonToSkip(name: string): string | undefined {
  const kind = KINDS.find((one) => new RegExp(`\\b${one}\\b`).test(name));
  return kind && Object.entries(traitsOf(kind).skips).find(([part]) => name.includes(part))?.[1];
}
