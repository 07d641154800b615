// How an agent starts Radar's MCP server: through a script in the state folder, whose path outlives any upgrade.
import { join } from "node:path";

export const SERVER_NAME = "radar";
export const SERVER_SCRIPT = "mcp.sh";
/** A wait may be long, and some agents end a tool call after a minute unless they are told otherwise. */
export const CALL_TIMEOUT_S = 86_400;

export function serverCommand(assets: string): { command: string; args: string[] } {
  return { command: "/bin/sh", args: [join(assets, SERVER_SCRIPT)] };
}
