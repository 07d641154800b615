import { callerVariables } from "../client/caller.ts";
import { codeOf, messageOf } from "../model/errors.ts";
import { hasEnded } from "../model/state.ts";
import { plural, stateWords, workersFate } from "../model/words.ts";
import type { Agent } from "../protocol/views.ts";
import {
  AGENT,
  argument,
  type Command,
  type CommandResult,
  type Context,
  command,
  flag,
  integer,
  optionalArgument,
  REQUEST_ID,
  request,
  usageError,
} from "./command.ts";
import { agentLine, plainLines } from "./format/agent.ts";

const AGAIN = {
  fresh: flag("begin a new conversation"),
  noWait: flag("return at once, while it is still starting"),
  requestId: REQUEST_ID,
};

function oneOrAll(agent: string | undefined, all: boolean | undefined, flag: string): string | undefined {
  if ((agent === undefined) === !all) throw usageError(`Name an agent, or give ${flag}.`);
  return agent;
}

function harnessLine(agent: Agent): string {
  const { name, supervision, state } = agent;
  const shown = state === "unknown" || state === "starting" ? "" : ` (${stateWords(agent)})`;
  return plainLines(`${name} is ${supervision}${shown}. Its output: radar logs -f ${name}`);
}

async function runAgain(
  method: "radar.agent.start" | "radar.agent.restart",
  input: { agent: string; fresh?: boolean; noWait?: boolean; requestId?: string },
  { daemon, note }: Context,
): Promise<CommandResult> {
  const params = { agent: input.agent, fresh: input.fresh, no_wait: input.noWait || undefined, env: callerVariables() };
  const started = await daemon.call(method, params, input.requestId);
  for (const message of started.notes) note(message);
  const { agent } = input.noWait ? started : await daemon.call("radar.agent.ready", { agent: started.agent.id });
  return { json: { agent, notes: started.notes }, text: agent.supervision ? harnessLine(agent) : agentLine(agent) };
}

const start = command({
  name: "start",
  summary: "Start a harness, or an ended agent in its own conversation",
  example: "--all",
  access: "act",
  action: "start",
  input: {
    agent: optionalArgument("NAME", AGENT.summary),
    all: flag("every agent that was lost or crashed"),
    ...AGAIN,
  },
  async run({ agent, all, ...input }, context) {
    oneOrAll(agent, all, "--all");
    if (agent !== undefined) return runAgain("radar.agent.start", { agent, ...input }, context);
    if (input.fresh) throw usageError("--fresh is for one agent at a time.");
    const json = await context.daemon.call("radar.agent.recover", { env: callerVariables() }, input.requestId);
    for (const message of json.notes) context.note(message);
    const lines = [...json.agents.map(agentLine), ...json.failed.map(({ message }) => plainLines(message))];
    return { json, text: lines.join("\n") || "No agent is lost or has crashed.", failed: json.failed.length > 0 };
  },
});

/** Refusals that leave an agent running as it was, for a reason that is no fault. */
const LEFT_ALONE = ["not_settled", "cannot_resume", "managed"];

async function staleAgents({ daemon }: Context): Promise<string[]> {
  const { processes } = await daemon.call("radar.process.list", {});
  return processes.flatMap(({ agent, process }) => (agent && process.binary?.verdict === "stale" ? agent : []));
}

/** One at a time: agents are heavy as they load. */
async function restartStale(input: { noWait?: boolean; requestId?: string }, context: Context): Promise<CommandResult> {
  const { daemon, note } = context;
  const agents: Agent[] = [];
  const skipped: { name: string; reason: string; message: string }[] = [];
  const failed: { name: string; code: string; message: string }[] = [];
  const stale = await staleAgents(context);
  // By id from here on: a name can pass to another agent while earlier ones restart.
  for (const { id, name } of (await daemon.call("radar.snapshot", {})).agents) {
    if (!stale.includes(name)) continue;
    try {
      const params = { agent: id, if_settled: true, no_wait: input.noWait || undefined, env: callerVariables() };
      const started = await daemon.call("radar.agent.restart", params, input.requestId && `${input.requestId}.${id}`);
      for (const message of started.notes) note(message);
      agents.push((input.noWait ? started : await daemon.call("radar.agent.ready", { agent: id })).agent);
    } catch (error) {
      const code = codeOf(error) ?? "internal";
      if (LEFT_ALONE.includes(code)) skipped.push({ name, reason: code, message: messageOf(error) });
      else failed.push({ name, code, message: messageOf(error) });
    }
  }
  for (const name of agents.length > 0 && !input.noWait ? await staleAgents(context) : []) {
    if (agents.some((agent) => agent.name === name))
      note(`${name} was restarted, and is still stale. "radar agent get ${name}" says why.`);
  }
  const lines = [
    ...agents.map((agent) => `Restarted: ${agentLine(agent)}`),
    ...skipped.map(({ name, message }) => plainLines(`Skipped ${name}: ${message}`)),
    ...failed.map(({ name, message }) => plainLines(`Could not restart ${name}: ${message}`)),
  ];
  return {
    json: { agents, skipped, failed },
    text: lines.join("\n") || "No agent is known to be stale.",
    failed: failed.length > 0,
  };
}

const restart = command({
  name: "restart",
  summary: "Stop an agent and start it again, in its own conversation",
  example: "--stale",
  access: "destroy",
  action: "restart",
  input: {
    agent: optionalArgument("NAME", AGENT.summary),
    stale: flag("every idle agent whose program has been upgraded"),
    ...AGAIN,
  },
  confirm: ({ agent, stale }) =>
    oneOrAll(agent, stale, "--stale") === undefined
      ? "Restart every idle agent whose program has been upgraded? Their background commands end."
      : `Restart ${agent}? A running turn is interrupted.`,
  async run({ agent, stale, ...input }, context) {
    oneOrAll(agent, stale, "--stale");
    if (agent !== undefined) return runAgain("radar.agent.restart", { agent, ...input }, context);
    if (input.fresh) throw usageError("--fresh is for one agent at a time.");
    return restartStale(input, context);
  },
});

const stop = command({
  name: "stop",
  summary: "Stop an agent and all that it started, and keep it stopped",
  example: "fix-login",
  access: "destroy",
  action: "stop",
  input: {
    agent: AGENT,
    grace: integer("MS", "how long it has to exit by itself (default: 5000; a harness, 10000)"),
    requestId: REQUEST_ID,
  },
  confirm: ({ agent }) => `Stop ${agent}? A running turn is interrupted, and its queued prompts are cancelled.`,
  async run({ agent, grace, requestId }, { daemon }) {
    const json = await daemon.call("radar.agent.stop", { agent, grace_ms: grace }, requestId);
    const { name, supervision } = json.agent;
    const held = supervision ? ` No restart or schedule brings it back until "radar start ${name}".` : "";
    const fate = workersFate(json.agent.lineage?.workers);
    const text = plainLines([json.notes?.join("\n") || `Stopped ${name}.${held}`, ...(fate ? [fate] : [])].join("\n"));
    return { json: fate ? { ...json, notes: [...(json.notes ?? []), fate] } : json, text };
  },
});

const rename = command({
  name: "agent rename",
  summary: "Give an agent another name",
  example: "claude-2 fix-login",
  access: "act",
  input: { agent: AGENT, name: argument("NEW", "its new name"), requestId: REQUEST_ID },
  run: request("radar.agent.rename", ({ agent }) => `Renamed to ${agent.name}.`),
});

const forget = command({
  name: "agent forget",
  summary: "Delete an ended agent's record, and free its name",
  example: "--ended",
  access: "destroy",
  action: "forget",
  input: {
    agent: optionalArgument("NAME", AGENT.summary),
    ended: flag("every agent that has exited or is lost"),
    requestId: REQUEST_ID,
  },
  confirm: ({ agent, ended }) =>
    `Forget ${oneOrAll(agent, ended, "--ended") ?? "every agent that has ended"}? Radar can then no longer resume it.`,
  async run({ agent, ended, requestId }, { daemon }) {
    oneOrAll(agent, ended, "--ended");
    if (agent !== undefined) {
      const json = await daemon.call("radar.agent.forget", { agent }, requestId);
      return { json, text: `Forgot ${json.agent.name}.` };
    }
    const agents = (await daemon.call("radar.snapshot", {})).agents.filter(
      ({ state, supervision, host }) => hasEnded(state) && !supervision && host === daemon.host,
    );
    for (const { id } of agents)
      await daemon.call("radar.agent.forget", { agent: id }, requestId && `${requestId}.${id}`);
    return { json: { agents }, text: `Forgot ${plural(agents.length, "agent")}.` };
  },
});

const dismiss = command({
  name: "agent dismiss",
  summary: "Mark an agent's finished turn as seen",
  example: "fix-login",
  access: "act",
  input: { agent: AGENT },
  run: request("radar.agent.dismiss", ({ agent }) => agentLine(agent)),
});

export const LIFECYCLE: Command[] = [start, stop, restart, rename, forget, dismiss];
