import { resolve } from "node:path";
import { ANY_DRIVEN, DRIVEN } from "../../../agents/summary.ts";
import { callerVariables } from "../../../client/caller.ts";
import { AGENT, argument, type Command, command, flag, option, REQUEST_ID, rest } from "../../../commands/command.ts";
import { plainLines, whatItAsks } from "../../../commands/format/agent.ts";
import { deliveryFailed, deliveryText } from "../../../commands/prompting.ts";
import { stateWords } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";

function standing(agent: Agent): string {
  const asks = whatItAsks(agent);
  return `${agent.name} (${agent.kind}) in ${agent.cwd}: ${stateWords(agent)}${asks}`;
}

const RESUMED = { launched: "Resumed as", started: "Started again:", running: "It is already open in" };

const resume = command({
  name: "history resume",
  summary: "Bring a conversation back as an agent, in its own directory",
  example: "0b7e6c1a-52f4-4d0e-9c1b-7a3f5e8d2c90",
  access: "act",
  input: {
    id: argument("ID", "a conversation's id"),
    name: option("NAME", "a name for the agent, if it is a new one"),
    cwd: option("DIR", "resume a copy of it in this directory"),
    requestId: REQUEST_ID,
  },
  async run({ id, name, cwd, requestId }, { daemon, note }) {
    const params = { id, name, cwd: cwd === undefined ? cwd : resolve(cwd), env: callerVariables() };
    const json = await daemon.call("radar.history.resume", params, requestId);
    for (const message of json.notes) note(message);
    const text = plainLines(`${json.opened ? RESUMED[json.how] : "Not open yet in"} ${standing(json.agent)}`);
    return { json, text, failed: !json.opened };
  },
});

const fork = command({
  name: "agent fork",
  summary: "Start a second agent on a copy of an agent's conversation",
  example: "fix-login --worktree --prompt 'Try it with a token instead'",
  access: "act",
  input: {
    agent: AGENT,
    name: option("NAME", "the copy's name (default: the original's, with -fork)"),
    worktree: flag("give the copy a worktree of its own, with the original's uncommitted work"),
    prompt: option("TEXT", "a first prompt for the copy"),
    requestId: REQUEST_ID,
  },
  async run({ requestId, ...input }, { daemon, note }) {
    const json = await daemon.call("radar.agent.fork", { ...input, env: callerVariables() }, requestId);
    for (const message of json.notes) note(message);
    const { agent, delivery } = json;
    const sent = delivery ? `\n${deliveryText(delivery)}` : "";
    return {
      json,
      text: plainLines(`Forked as ${standing(agent)}${sent}`),
      failed: !!delivery && deliveryFailed(delivery),
    };
  },
});

const handoff = command({
  name: "agent handoff",
  summary: "Move an agent's work to a fresh agent of any kind, with a briefing",
  example: "fix-login codex --name fix-login-2",
  access: "act",
  input: {
    agent: AGENT,
    kind: { ...argument("KIND", ANY_DRIVEN), completions: DRIVEN },
    args: rest("ARGS", "the new agent's own arguments, after --"),
    name: option("NAME", "the new agent's name (default: its kind, numbered if that is taken)"),
    model: option("MODEL", "its model"),
    dryRun: flag("print the briefing, and change nothing"),
    requestId: REQUEST_ID,
  },
  async run({ dryRun, requestId, ...input }, { daemon, note }) {
    if (dryRun) {
      const json = await daemon.call("radar.agent.briefing", { agent: input.agent, kind: input.kind });
      return { json, text: plainLines(json.briefing) };
    }
    const json = await daemon.call("radar.agent.handoff", { ...input, env: callerVariables() }, requestId);
    for (const message of json.notes) note(message);
    const { agent, from, pending, delivery } = json;
    const lines = pending
      ? [
          `Launched ${standing(agent)}`,
          `The work of ${from.name} passes to it once it is ready. To cancel that: radar stop ${agent.name}`,
        ]
      : [
          `Handed to ${standing(agent)}`,
          ...(delivery ? [`The briefing to ${deliveryText(delivery)}`] : []),
          `${from.name} is stopped. "radar start ${from.name}" brings it back.`,
        ];
    return { json, text: plainLines(lines.join("\n")), failed: !!delivery && deliveryFailed(delivery) };
  },
});

export const CONTINUE_COMMANDS: readonly Command[] = [resume, fork, handoff];
