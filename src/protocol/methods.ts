// Clients import only types from here, which keeps zod off their start-up path.
import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { HARNESS_PARAMS, type HarnessResults } from "../features/harnesses/protocol.ts";
import { HOST_PARAMS, type HostResults } from "../features/hosts/protocol.ts";
import { ORCHESTRATION_PARAMS, type OrchestrationResults } from "../features/orchestration/protocol.ts";
import { PUBLISHER_PARAMS, type PublisherResults } from "../features/registry/protocol.ts";
import { RUN_PARAMS, type RunResults } from "../features/runs/protocol.ts";
import { WORKTREE_PARAMS, type WorktreeResults } from "../features/worktrees/protocol.ts";
import { STATES } from "../model/state.ts";
import { agent, caller, count, env, flag, none, text, word } from "./fields.ts";
import type { PaneProcess } from "./processes.ts";
import type { ScreenResults } from "./screen-results.ts";
import { SCREEN_PARAMS } from "./screens.ts";
import type {
  Agent,
  AgentDetails,
  Delivery,
  Explanation,
  Hello,
  Operation,
  Pane,
  Server,
  Snapshot,
  Wait,
  Workspace,
} from "./views.ts";

const reading = { source: optional(z.enum(["visible", "recent", "recent-unwrapped"])), lines: count(100_000) };

export const PARAMS = {
  ...PUBLISHER_PARAMS,
  ...SCREEN_PARAMS,
  ...HARNESS_PARAMS,
  ...HOST_PARAMS,
  ...ORCHESTRATION_PARAMS,
  ...RUN_PARAMS,
  ...WORKTREE_PARAMS,

  "radar.hello": none,
  "radar.snapshot": none,
  "radar.subscribe": none,
  "radar.daemon.stop": object({ replace: flag }),
  "radar.daemon.reload": none,
  "radar.server.start": none,
  "radar.server.status": none,
  "radar.server.stop": none,
  "radar.kinds": object({ host: optional(word) }),

  "radar.agent.get": object({ ...agent, details: flag }),
  "radar.agent.explain": object(agent),
  "radar.agent.read": object({
    ...agent,
    ...reading,
    source: optional(z.enum(["visible", "recent", "recent-unwrapped", "answer"])),
  }),
  "radar.agent.wait": object({
    ...agent,
    until: optional(z.array(z.enum(STATES))),
    /** Follow the turn that this prompt starts. */
    delivery: optional(word),
    timeout_ms: optional(z.int().check(z.gte(0), z.lte(2 ** 31 - 1))),
  }),
  "radar.agent.ready": object(agent),

  "radar.agent.launch": object({
    kind: word,
    /** Another machine, where `cwd` may also start from the home folder. */
    host: optional(word),
    args: optional(z.array(text).check(z.maxLength(4096))),
    name: optional(text),
    cwd: word,
    workspace: optional(text),
    /** Absent: the user's login shell, with the directory's direnv. */
    env: optional(env),
    here: flag,
    /** A workspace's handle, for a tab in it, or a pane's, for a split of it. */
    place: optional(word),
    caller,
    prompt: optional(z.string()),
    as_command: flag,
    model: optional(word),
    /** Give it a branch and a worktree of its own. */
    worktree: optional(object({ branch: optional(word), base: optional(word) })),
    /** Give it the tools that direct other agents. */
    orchestrator: flag,
  }),
  "radar.agent.start": object({ ...agent, env: optional(env), fresh: flag, no_wait: flag }),
  "radar.agent.restart": object({ ...agent, env: optional(env), fresh: flag, no_wait: flag, if_settled: flag }),
  "radar.agent.enrol": object(agent),
  "radar.agent.recover": object({ env: optional(env) }),
  "radar.agent.stop": object({ ...agent, grace_ms: optional(z.int().check(z.gte(0), z.lte(600_000))) }),
  "radar.agent.rename": object({ ...agent, name: text }),
  "radar.agent.forget": object(agent),
  "radar.agent.dismiss": object(agent),

  "radar.agent.prompt": object({
    ...agent,
    text: z.string(),
    if_busy: optional(z.enum(["queue", "refuse", "steer"])),
    as_command: flag,
  }),
  "radar.agent.answer": object({
    ...agent,
    choice: optional(word),
    text: optional(z.string()),
    dialog: optional(word),
  }),
  "radar.agent.interrupt": object(agent),
  "radar.agent.send_keys": object({ ...agent, keys: z.array(word).check(z.minLength(1), z.maxLength(256)) }),

  "radar.op.list": object({ unfinished: flag, agent: optional(word), limit: count(1000) }),
  "radar.op.get": object({ id: word }),
  "radar.op.cancel": object({ id: word }),

  "radar.workspace.list": none,
  "radar.workspace.create": object({ name: text, cwd: word }),
  "radar.workspace.rename": object({ workspace: word, name: text }),
  "radar.workspace.close": object({ workspace: word, force: flag }),
  "radar.workspace.focus": object({ workspace: word, caller }),
  "radar.pane.list": object({ workspace: optional(word) }),
  "radar.pane.create": object({ workspace: word, cwd: optional(word) }),
  "radar.pane.split": object({ pane: word, direction: optional(z.enum(["right", "down"])), cwd: optional(word) }),
  "radar.pane.read": object({ pane: word, ...reading }),
  "radar.pane.send_text": object({ pane: word, text, enter: flag }),
  "radar.pane.focus": object({ pane: word, caller }),
  "radar.pane.close": object({ pane: word, tab: flag, force: flag }),

  "radar.process.list": object({ pane: optional(word), metrics: flag }),
};

export interface Started {
  agent: Agent;
  /** What the user should know: variables gone missing, a conversation that could not be kept. */
  notes: string[];
}

export interface Results
  extends PublisherResults,
    ScreenResults,
    HarnessResults,
    HostResults,
    OrchestrationResults,
    RunResults,
    WorktreeResults {
  "radar.hello": Hello;
  "radar.snapshot": Snapshot;
  "radar.subscribe": object;
  "radar.daemon.stop": object;
  "radar.daemon.reload": { problems: string[] };
  "radar.server.start": { server: Server };
  "radar.server.status": { server: Server & { panes: number }; servers: Server[] };
  "radar.server.stop": { server: Server };
  /** The known kinds that the user's login shell finds. */
  "radar.kinds": { kinds: string[] };
  /** The details are there when they were asked for. */
  "radar.agent.get": { agent: Agent & Partial<AgentDetails> };
  "radar.agent.explain": Explanation;
  /** `turn`: for the source `answer`, the turn that gave it. */
  "radar.agent.read": { text: string; turn: number | null };
  "radar.agent.wait": { wait: Wait; delivery: Delivery | null };
  /** Returns once the agent has left `starting`, and fails with its last output if it exits first. */
  "radar.agent.ready": { agent: Agent };
  "radar.agent.launch": Started & { delivery: Delivery | null };
  "radar.agent.start": Started;
  "radar.agent.restart": Started;
  "radar.agent.recover": {
    agents: Agent[];
    notes: string[];
    failed: { name: string; code: string; message: string }[];
  };
  /** `notes`: what its owner did, for a managed worker. */
  "radar.agent.stop": { agent: Agent; notes?: string[] };
  "radar.agent.enrol": { agent: Agent };
  "radar.agent.rename": { agent: Agent };
  "radar.agent.forget": { agent: Agent };
  "radar.agent.dismiss": { agent: Agent };
  "radar.agent.prompt": { delivery: Delivery };
  "radar.agent.answer": { answer: { dialog: string; choice: string | null }; delivery: Delivery | null; agent: Agent };
  "radar.agent.interrupt": { agent: Agent };
  "radar.agent.send_keys": { agent: Agent };
  "radar.op.list": { operations: Operation[] };
  "radar.op.get": { operation: Operation };
  "radar.op.cancel": { operation: Operation };
  "radar.workspace.list": { workspaces: Workspace[] };
  "radar.workspace.create": { workspace: Workspace };
  "radar.workspace.rename": { workspace: Workspace };
  "radar.workspace.close": { workspace: Workspace };
  "radar.workspace.focus": { workspace: Workspace };
  "radar.pane.list": { panes: Pane[] };
  "radar.pane.create": { pane: Pane };
  "radar.pane.split": { pane: Pane };
  "radar.pane.read": { text: string };
  "radar.pane.send_text": { pane: Pane };
  "radar.pane.focus": { pane: Pane };
  "radar.pane.close": { pane: Pane };
  "radar.process.list": { processes: { pane: string; agent: string | null; process: PaneProcess }[] };
}

export type Method = keyof typeof PARAMS;
export type Params<M extends Method> = z.infer<(typeof PARAMS)[M]>;
