// An MCP server with one tool that does nothing, for the agents to ask permission for.
import { createInterface } from "node:readline";

const properties = { table: { type: "string" }, cascade: { type: "boolean" } };
const tools = [{ name: "drop_table", description: "Drops a table", inputSchema: { type: "object", properties } }];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "shop", version: "1" },
    },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "TABLE_DROPPED" }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
}
