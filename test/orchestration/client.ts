// The SDK's own client, talking to the built `radar mcp`.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { RADAR } from "../support/fleet.ts";

/** `as`: the scripted agent whose token it carries. */
export async function connectTools(fleet, { as, args = [], env = {}, server } = {}) {
  const token = as && { RADAR_RUN_ID: (await as.log("start")).at(-1).env.RADAR_RUN_ID };
  const client = new Client({ name: "test", version: "0" });
  const program = server ?? {
    command: process.execPath,
    args: [RADAR, "mcp", ...args],
    env: { ...fleet.env, ...token, ...env },
  };
  await client.connect(new StdioClientTransport({ ...program, cwd: fleet.project }));
  onTestFinished(() => client.close());

  async function attempt(name, input = {}, options) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    const result = JSON.parse(content[0].text);
    expect(isError).toBe("error" in result);
    return result;
  }
  async function call(name, input, options) {
    const result = await attempt(name, input, options);
    expect(result.error).toBeUndefined();
    return result;
  }
  return {
    client,
    call,
    /** The error of a call that must fail, as `code: message`. */
    refusal: (name, input) => attempt(name, input).then(({ error }) => `${error?.code}: ${error?.message}`),
    async spawn(name, prompt, more) {
      await call("spawn_agent", { kind: "claude", name, prompt, ...more });
      return fleet.agent(name);
    },
  };
}
