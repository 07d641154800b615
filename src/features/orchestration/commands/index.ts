import {
  AGENT,
  type CommandResult,
  type CommandSet,
  command,
  flag,
  rest,
  usageError,
} from "../../../commands/command.ts";
import type { Results } from "../../../protocol/methods.ts";
import { distFile } from "../../../system/build.ts";
import { sanitise } from "../../../terminal/text.ts";
import { TOOLS } from "./tools.ts";

function grantOutcome(json: Results["radar.workers.grant"]): CommandResult {
  const { agent, all, over } = json.grant;
  const others = over.length > 0 ? `its own workers, and ${over.join(", ")}` : "only its own workers";
  return { json, text: sanitise(`${agent} controls ${all ? "every other agent" : others}.`) };
}

const grant = command({
  name: "agent grant",
  summary: "Let an agent's tools control agents that it did not spawn",
  example: "lead fix-login",
  access: "act",
  input: { agent: AGENT, over: rest("OTHERS", "the agents that it may control"), all: flag("every other agent") },
  async run(params, { daemon }) {
    if (params.over.length > 0 === !!params.all)
      throw usageError("Name the agents that it may control, or give --all.");
    return grantOutcome(await daemon.call("radar.workers.grant", params));
  },
});

const revoke = command({
  name: "agent revoke",
  summary: "Revoke all of an agent's grants",
  example: "lead",
  access: "act",
  input: { agent: AGENT },
  run: async (params, { daemon }) => grantOutcome(await daemon.call("radar.workers.revoke", params)),
});

const mcp = command({
  name: "mcp",
  summary: "Serve the tools for agents over MCP, on standard input and output",
  access: "act",
  input: { grantAll: flag("let a caller that is not an agent, such as an editor, control every agent") },
  async run({ grantAll }) {
    // A bundle of its own, so that the SDK shares no chunk with the daemon and weighs on nothing else.
    const { serveTools } = require(distFile("mcp.js")) as { serveTools(grantAll: boolean): Promise<void> };
    await serveTools(!!grantAll);
    return null;
  },
});

export const ORCHESTRATION: CommandSet = {
  commands: [grant, revoke, mcp, ...TOOLS],
  groups: {
    tool: "The tools for agents, from an agent's shell",
  },
};
