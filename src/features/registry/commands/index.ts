import { AGENT, type CommandSet, command, REQUEST_ID } from "../../../commands/command.ts";

const enrol = command({
  name: "agent enrol",
  aliases: ["agent enroll"],
  summary: "Capture a registered lead's command and session, so that Radar can restart it",
  example: "lead",
  access: "act",
  input: { agent: AGENT, requestId: REQUEST_ID },
  async run({ agent, requestId }, { daemon }) {
    const json = await daemon.call("radar.agent.enrol", { agent }, requestId);
    return { json, text: `Enrolled ${json.agent.name}.` };
  },
});

export const REGISTRY: CommandSet = { commands: [enrol] };
