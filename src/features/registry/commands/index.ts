import { AGENT, type CommandSet, command, REQUEST_ID, request } from "../../../commands/command.ts";

const enrol = command({
  name: "agent enrol",
  aliases: ["agent enroll"],
  summary: "Record a registered agent's command and session, so that Radar can restart it",
  example: "lead",
  access: "act",
  input: { agent: AGENT, requestId: REQUEST_ID },
  run: request("radar.agent.enrol", ({ agent }) => `Enrolled ${agent.name}.`),
});

export const REGISTRY: CommandSet = { commands: [enrol] };
