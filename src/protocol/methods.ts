// Clients import only types from here, which keeps zod off their start-up path.

import * as z from "zod/mini";
import { strictObject as object, optional } from "zod/mini";
import { STATES } from "../model/state.ts";
import {
  agent,
  between,
  caller,
  count,
  dollars,
  env,
  flag,
  named,
  namedIfHandle,
  text,
  timeout,
  word,
} from "./fields.ts";
import { act, admin, read, returns } from "./method.ts";
import { DELIVERY_NAMES, NAMES, OPERATION_NAMES, oneAgent, PANE_NAMES, WORKSPACE_NAMES } from "./names.ts";
import type { PaneProcess } from "./processes.ts";
import { SCREEN_METHODS } from "./screens.ts";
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

const onePane = returns<{ pane: Pane }>({ pane: PANE_NAMES });
const oneWorkspace = returns<{ workspace: Workspace }>({ workspace: WORKSPACE_NAMES });
const oneOperation = returns<{ operation: Operation }>({ operation: OPERATION_NAMES });
const started = returns<Started>({ agent: "row", notes: "advice" });
const again = { ...agent, env: optional(env), fresh: flag, no_wait: flag };

export const CORE_METHODS = {
  ...SCREEN_METHODS,
  "radar.hello": read({}, returns<Hello>()),
  "radar.snapshot": read({}, returns<Snapshot>(), { remote: "never" }),
  "radar.subscribe": read({}, returns<object>(), { remote: "never" }),
  "radar.daemon.stop": admin({ replace: flag }, returns<object>()),
  "radar.daemon.reload": admin({}, returns<{ problems: string[] }>()),
  "radar.server.start": act({}, returns<{ server: Server }>()),
  "radar.server.status": read({}, returns<{ server: Server & { panes: number }; servers: Server[] }>()),
  "radar.server.stop": admin({}, returns<{ server: Server }>()),
  /** The known kinds that the user's login shell finds. */
  "radar.kinds": read({ host: optional(word) }, returns<{ kinds: string[] }>(), { retry: "never" }),
  /** The project that a directory belongs to, and the folders in it. */
  "radar.directory": read(
    { host: optional(word), path: word },
    returns<{ root: string; repository: boolean; folders: string[] }>(),
    { retry: "never" },
  ),
  /** The details are there when they were asked for. */
  "radar.agent.get": read(
    { ...agent, details: flag },
    returns<{ agent: Agent & Partial<AgentDetails> }>({ agent: "row" }),
  ),
  "radar.agent.explain": read({ ...agent, report: flag }, returns<Explanation>({ notes: "advice" }), {
    retry: "never",
  }),
  /** `turn`: for the source `answer`, the turn that gave it. */
  "radar.agent.read": read(
    {
      ...agent,
      ...reading,
      source: optional(z.enum(["visible", "recent", "recent-unwrapped", "answer"])),
    },
    returns<{ text: string; turn: number | null }>(),
  ),
  "radar.agent.wait": read(
    {
      ...agent,
      until: optional(z.array(z.enum(STATES))),
      /** Follow the turn that this prompt starts. */
      delivery: optional(word),
      timeout_ms: timeout,
    },
    returns<{ wait: Wait; delivery: Delivery | null }>({ delivery: DELIVERY_NAMES }),
  ),
  /** Returns once the agent has left `starting`, and fails with its last output if it exits first. */
  "radar.agent.ready": read(agent, oneAgent),
  "radar.agent.launch": act(
    {
      kind: word,
      /** Another machine, where `cwd` may also start from the home folder. */
      host: optional(word),
      args: optional(z.array(text).check(z.maxLength(4096))),
      name: optional(text),
      /** With no `name`: name it after its prompt, not its kind. */
      name_from: optional(z.enum(["prompt", "prompt+kind"])),
      cwd: word,
      workspace: optional(text),
      /** Absent: the user's login shell, with the directory's direnv. */
      env: optional(env),
      here: flag,
      /** A workspace's handle, for a tab in it, or a pane's, for a split of it. */
      place: optional(named),
      caller,
      prompt: optional(z.string()),
      as_command: flag,
      model: optional(word),
      /** Give it a branch and a worktree of its own. */
      worktree: optional(object({ branch: optional(word), base: optional(word) })),
      /** Give it the tools that direct other agents. */
      orchestrator: flag,
      /** What it and its workers may spend before their prompts are held. */
      budget: optional(dollars),
    },
    returns<Started & { delivery: Delivery | null }>({ agent: "row", notes: "advice", delivery: DELIVERY_NAMES }),
  ),
  "radar.agent.start": act(again, started),
  "radar.agent.restart": act({ ...again, if_settled: flag }, started),
  "radar.agent.recover": act(
    { env: optional(env) },
    returns<{
      agents: Agent[];
      notes: string[];
      failed: { name: string; code: string; message: string }[];
    }>({ agents: "row", notes: "advice", failed: NAMES }),
  ),
  /** `notes`: what its owner did, for a managed worker. */
  "radar.agent.stop": act(
    { ...agent, grace_ms: optional(between(0, 600_000)) },
    returns<{ agent: Agent; notes?: string[] }>({ agent: "row", notes: "advice" }),
  ),
  "radar.agent.rename": act({ ...agent, name: text }, oneAgent),
  "radar.agent.forget": act(agent, oneAgent),
  "radar.agent.dismiss": act(agent, oneAgent),
  "radar.agent.prompt": act(
    {
      ...agent,
      text: z.string(),
      if_busy: optional(z.enum(["queue", "refuse", "steer"])),
      as_command: flag,
    },
    returns<{ delivery: Delivery }>({ delivery: DELIVERY_NAMES }),
  ),
  "radar.agent.answer": act(
    {
      ...agent,
      choice: optional(word),
      text: optional(z.string()),
      dialog: optional(word),
    },
    returns<{ answer: { dialog: string; choice: string | null }; delivery: Delivery | null; agent: Agent }>({
      delivery: DELIVERY_NAMES,
      agent: "row",
    }),
  ),
  "radar.agent.interrupt": act(agent, oneAgent),
  "radar.agent.send_keys": act({ ...agent, keys: z.array(word).check(z.minLength(1), z.maxLength(256)) }, oneAgent),
  /** One key, from someone who sees `dialog`, or none. It is refused if the agent now shows anything else. */
  "radar.agent.press": act({ ...agent, key: word, dialog: z.nullable(word) }, oneAgent, { retry: "never" }),
  "radar.op.list": read(
    { unfinished: flag, agent: optional(named), limit: count(1000) },
    returns<{ operations: Operation[] }>({ operations: OPERATION_NAMES }),
    { retry: "never" },
  ),
  "radar.op.get": read({ id: word }, oneOperation, { remote: "by-operation" }),
  "radar.op.cancel": act({ id: word }, oneOperation, { remote: "by-operation" }),
  "radar.workspace.list": read({}, returns<{ workspaces: Workspace[] }>({ workspaces: WORKSPACE_NAMES })),
  "radar.workspace.create": act({ name: text, cwd: word }, oneWorkspace),
  "radar.workspace.rename": act({ workspace: namedIfHandle, name: text }, oneWorkspace),
  "radar.workspace.close": act({ workspace: namedIfHandle, force: flag }, oneWorkspace),
  "radar.workspace.focus": act({ workspace: namedIfHandle, caller }, oneWorkspace),
  "radar.pane.list": read({ workspace: optional(namedIfHandle) }, returns<{ panes: Pane[] }>({ panes: PANE_NAMES })),
  "radar.pane.create": act({ workspace: namedIfHandle, cwd: optional(word) }, onePane),
  "radar.pane.split": act(
    { pane: named, direction: optional(z.enum(["right", "down"])), cwd: optional(word) },
    onePane,
  ),
  "radar.pane.read": read({ pane: named, ...reading }, returns<{ text: string }>()),
  "radar.pane.send_text": act({ pane: named, text, enter: flag }, onePane),
  "radar.pane.focus": act({ pane: named, caller }, onePane),
  "radar.pane.close": act({ pane: named, tab: flag, force: flag }, onePane),
  "radar.process.list": read(
    { pane: optional(named), metrics: flag },
    returns<{ processes: { pane: string; agent: string | null; process: PaneProcess }[] }>({
      processes: { pane: true, agent: true },
    }),
    { retry: "never" },
  ),
};

export interface Started {
  agent: Agent;
  /** What the user should know: variables gone missing, a conversation that could not be kept. */
  notes: string[];
}

/** Each feature adds its own, from its protocol.ts. */
export interface Methods extends Readonly<typeof CORE_METHODS> {}

export type Method = keyof Methods;
export type Params<M extends Method> = z.infer<Methods[M]["params"]>;
export type Results = { [M in Method]: NonNullable<Methods[M]["result"]["type"]> };
