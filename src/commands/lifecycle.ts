import { callerVariables } from "../client/caller.ts";
import { hasEnded } from "../model/state.ts";
import { plural } from "../model/words.ts";
import {
  AGENT,
  argument,
  type Command,
  type Context,
  command,
  flag,
  integer,
  type Outcome,
  optionalArgument,
  REQUEST_ID,
  usageError,
} from "./command.ts";
import { agentLine, plainLines } from "./format.ts";

const AGAIN = {
  fresh: flag("begin a new conversation"),
  noWait: flag("return at once, while it is still starting"),
  requestId: REQUEST_ID,
};

function oneOrAll(agent: string | undefined, all: boolean | undefined, flag: string): string | undefined {
  if ((agent === undefined) === !all) throw usageError(`Name an agent, or give ${flag}.`);
  return agent;
}

async function runAgain(
  method: "radar.agent.start" | "radar.agent.restart",
  input: { agent: string; fresh?: boolean; noWait?: boolean; requestId?: string },
  { daemon, note }: Context,
): Promise<Outcome> {
  const started = await daemon.call(
    method,
    { agent: input.agent, fresh: input.fresh, env: callerVariables() },
    input.requestId,
  );
  for (const message of started.notes) note(message);
  const { agent } = input.noWait ? started : await daemon.call("radar.agent.ready", { agent: started.agent.id });
  return { json: { agent, notes: started.notes }, text: agentLine(agent) };
}

const start = command({
  name: "start",
  summary: "Start an ended agent again, in its own conversation",
  access: "act",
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

const restart = command({
  name: "restart",
  summary: "Stop an agent and start it again, in its own conversation",
  access: "destroy",
  input: { agent: AGENT, ...AGAIN },
  confirm: ({ agent }) => `Restart ${agent}? A turn in flight is cut off.`,
  run: (input, context) => runAgain("radar.agent.restart", input, context),
});

const stop = command({
  name: "stop",
  summary: "Stop an agent and all that it started, and keep it stopped",
  access: "destroy",
  input: {
    agent: AGENT,
    grace: integer("MS", "how long it has to exit by itself (default: 5000)"),
    requestId: REQUEST_ID,
  },
  confirm: ({ agent }) => `Stop ${agent}? A turn in flight is cut off, and its queued prompts are cancelled.`,
  async run({ agent, grace, requestId }, { daemon }) {
    const json = await daemon.call("radar.agent.stop", { agent, grace_ms: grace }, requestId);
    return { json, text: `Stopped ${json.agent.name}.` };
  },
});

const rename = command({
  name: "agent rename",
  summary: "Give an agent another name",
  access: "act",
  input: { agent: AGENT, name: argument("NEW", "its new name"), requestId: REQUEST_ID },
  async run({ requestId, ...params }, { daemon }) {
    const json = await daemon.call("radar.agent.rename", params, requestId);
    return { json, text: `Renamed to ${json.agent.name}.` };
  },
});

const forget = command({
  name: "agent forget",
  summary: "Drop the record of an agent that has ended, and free its name",
  access: "destroy",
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
    const agents = (await daemon.call("radar.snapshot", {})).agents.filter(({ state }) => hasEnded(state));
    for (const { id } of agents)
      await daemon.call("radar.agent.forget", { agent: id }, requestId && `${requestId}.${id}`);
    return { json: { agents }, text: `Forgot ${plural(agents.length, "agent")}.` };
  },
});

const dismiss = command({
  name: "agent dismiss",
  summary: "Mark an agent's finished turn as seen",
  access: "act",
  input: { agent: AGENT },
  async run(params, { daemon }) {
    const json = await daemon.call("radar.agent.dismiss", params);
    return { json, text: agentLine(json.agent) };
  },
});

export const LIFECYCLE: Command[] = [start, stop, restart, rename, forget, dismiss];
