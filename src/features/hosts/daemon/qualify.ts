// Puts a host's name before the names, ids and handles that come from it, and takes it off those that go to it.
import { RadarError } from "../../../model/errors.ts";
import type { Agent } from "../../../protocol/views.ts";
import { qualified, qualifyAdvice, splitHost } from "../model/names.ts";

type Fields = Record<string, unknown>;
/** Where the names are: `true` for a name, `advice` for a sentence, or the shape of an object. Each also covers a list of them. */
type Shape = true | "advice" | { [key: string]: Shape };

const LOCATION: Shape = { workspace: true, tab: true, pane: true };
const GIT = { worktree: true, collisions: { agent: true }, problem: "advice" } as const;
const ROW: Shape = {
  id: true,
  name: true,
  parent: true,
  location: LOCATION,
  harness: { name: true },
  lineage: { parent: true, workers: { name: true }, granted: true },
  git: { ...GIT, shared_with: true },
  registration: { problem: "advice" },
};
const DELIVERY: Shape = { agent: true, message: "advice" };
const NAMED = { name: true, agent: true, agents: true, message: "advice", notes: "advice", problem: "advice" } as const;
const PANE: Shape = { id: true, agent: true, location: LOCATION };
const WORKSPACE: Shape = { id: true, agents: true };
const OPERATION: Shape = { target: true, message: "advice", delivery: DELIVERY };
const STANDING: Shape = { agent_id: true };

const SESSION: Shape = { name: true, agent: true, parent: true, problem: "advice" };
const RUN: Shape = { notes: "advice", attempts: { draft: { name: true }, waiting_for: "advice", sessions: SESSION } };

const RESULT: Shape = {
  notes: "advice",
  agent_id: true,
  agents: STANDING,
  pending: STANDING,
  delivery: DELIVERY,
  operation: OPERATION,
  operations: OPERATION,
  pane: PANE,
  panes: PANE,
  workspace: WORKSPACE,
  workspaces: WORKSPACE,
  processes: { pane: true, agent: true },
  failed: NAMED,
  worktree: { ...NAMED, ...GIT },
  worktrees: { ...NAMED, ...GIT },
  diff: NAMED,
  merge: NAMED,
  harness: NAMED,
  harnesses: NAMED,
  profile: { harnesses: true },
  profiles: { harnesses: true },
  run: RUN,
  runs: RUN,
  session: SESSION,
  diffs: NAMED,
  grant: { agent: true, over: true },
};

function walk(host: string, value: unknown, shape: Shape): unknown {
  if (Array.isArray(value)) return value.map((item) => walk(host, item, shape));
  if (shape === true) return typeof value === "string" ? qualified(host, value) : value;
  if (shape === "advice") return typeof value === "string" ? qualifyAdvice(host, value) : value;
  if (typeof value !== "object" || value === null) return value;
  const copy: Fields = { ...value };
  for (const [key, inner] of Object.entries(shape)) if (key in copy) copy[key] = walk(host, copy[key], inner);
  return copy;
}

export function qualifyRow(host: string, row: Agent): Agent {
  const agent = walk(host, row, ROW) as Agent;
  if (agent.lineage && row.lineage?.granted === "all") agent.lineage.granted = "all";
  // `start --all` acts on one machine, so here it would not bring this back.
  return { ...agent, host, recoverable: false, stale: row.stale ?? false };
}

export function qualifyResult(host: string, result: object): object {
  const copy = walk(host, result, RESULT) as Fields;
  const row = (value: unknown): unknown =>
    typeof value === "object" && value !== null && "state" in value ? qualifyRow(host, value as Agent) : value;
  if (copy.agent) copy.agent = row(copy.agent);
  if (Array.isArray(copy.agents)) copy.agents = copy.agents.map(row);
  if (Array.isArray(copy.started)) copy.started = walk(host, copy.started, true);
  return copy;
}

/** A workspace's name may hold a slash. Its handle also holds colons. */
const isHandle = (value: unknown): boolean => /^[^/]+\/[^/:]+:[^:]+:/.test(String(value));

/** The parameters of this request that name something on a host. */
function namingKeys(method: string, params: Fields): string[] {
  return [
    ...["agent", "pane", "place", "harness", "over", "agent_id", "agent_ids"],
    ...(method.startsWith("radar.worktree.") ? ["name"] : []),
    ...(isHandle(params.workspace) && method !== "radar.agent.launch" ? ["workspace"] : []),
  ].filter((key) => params[key] !== undefined);
}

/** The host whose agent, pane or worktree this request is about, going by its form alone. */
export function hostNamedIn(method: string, params: object): string | null {
  const fields = params as Fields;
  const [first] = namingKeys(method, fields);
  return (first && splitHost(fields[first])?.host) || null;
}

/** What is sent to the host: its own names, and nothing of the caller's environment or terminal. */
export function paramsFor(host: string, method: string, params: object): object {
  const { env: _env, caller: _caller, host: _host, ...sent } = params as Fields;
  const bare = (value: unknown): unknown => {
    const split = splitHost(value);
    if (!split) return value;
    if (split.host === host && !splitHost(split.name)) return split.name;
    throw new RadarError(
      "not_found",
      `${JSON.stringify(String(value).slice(0, 80))} is not on ${host}. A host gives only its own agents.`,
    );
  };
  for (const key of namingKeys(method, sent)) {
    const value = sent[key];
    sent[key] = Array.isArray(value) ? value.map(bare) : bare(value);
  }
  return sent;
}
