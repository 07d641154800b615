import { callerVariables } from "../../client/caller.ts";
import { AGENT, type CommandSet, command, REQUEST_ID } from "../../commands/command.ts";
import { agentLine } from "../../commands/format/agent.ts";

const sleep = command({
  name: "agent sleep",
  summary: "End an idle agent's process, until a prompt or an attach resumes it",
  example: "fix-login",
  access: "act",
  input: { agent: AGENT, requestId: REQUEST_ID },
  async run({ agent, requestId }, { daemon, note }) {
    const json = await daemon.call("radar.agent.sleep", { agent }, requestId);
    for (const message of json.notes) note(message);
    return { json, text: `${json.agent.name} is asleep. A prompt or an attach wakes it.` };
  },
});

const wake = command({
  name: "agent wake",
  summary: "Resume a sleeping agent in its conversation",
  example: "fix-login",
  access: "act",
  input: { agent: AGENT, requestId: REQUEST_ID },
  async run({ agent, requestId }, { daemon, note }) {
    const json = await daemon.call("radar.agent.wake", { agent, env: callerVariables() }, requestId);
    for (const message of json.notes) note(message);
    return { json, text: agentLine(json.agent) };
  },
});

export const SLEEP: CommandSet = { commands: [sleep, wake] };
