// The command table's tools, served over MCP. It needs no daemon until a tool is called.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { type Connection, connect, findDaemon, reconnect } from "../client/connect.ts";
import { readDaemonRecord } from "../client/daemon-record.ts";
import { callTool, daemonDown, schemaOf } from "../features/orchestration/commands/tool-calls.ts";
import { TOOLS, toolOrigin } from "../features/orchestration/commands/tools.ts";
import type { Origin } from "../features/orchestration/protocol.ts";
import { currentBuild } from "../system/build.ts";
import { resolvePaths } from "../system/paths.ts";

const INSTRUCTIONS =
  "Radar runs other coding agents in terminals of their own. Use spawn_agent to hand work to one. Never poll: wait_agent blocks until it is done, and an agent that Radar sees is also woken by a message that starts with [Radar].";

/** It starts a daemon that crashed or never ran. It never starts one that the user stopped, and replaces none. */
async function dial(again: boolean): Promise<Connection> {
  if (again) return reconnect();
  const found = await findDaemon();
  if (!found && readDaemonRecord(resolvePaths()).stopped) throw daemonDown();
  return found ?? connect();
}

/** An agent's first prompt may be waiting for this. */
async function tellEquipped(from: Origin): Promise<void> {
  const client = (await findDaemon())?.client;
  await client?.call("radar.workers.equipped", { from }).finally(() => client.close());
}

/** Resolves when the client has gone. */
export async function serveTools(grantAll: boolean): Promise<void> {
  const host = { origin: { ...toolOrigin(), grant_all: grantAll }, dial };
  const server = new Server(
    { name: "radar", version: currentBuild().version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => {
    if (host.origin.token) tellEquipped(host.origin).catch(() => {});
    return {
      tools: TOOLS.map((command) => ({
        ...command.tool,
        inputSchema: schemaOf(command),
        annotations: { readOnlyHint: command.access === "read", destructiveHint: command.access === "destroy" },
      })),
    };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    const onProgress = (progress: number, message: string): void => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress, message } }).catch(
        () => {},
      );
    };
    const { text, failed } = await callTool(host, { name: params.name, args: params.arguments, signal, onProgress });
    return { content: [{ type: "text", text }], isError: failed };
  });

  const ended = new Promise<void>((resolve) => {
    server.onclose = resolve;
    process.stdin.on("close", resolve).on("end", resolve);
    process.stdout.on("error", resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
}
