// Starts `radar mcp` 20 times, times 20 finishes until the parent's own record of the message, and lists 50 agents.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost, timesBaseline } from "../report.js";
import { FLEET_SIZE, startRadar } from "../rig/fleet.js";
import { FINISH, order } from "../rig/scripted.js";

const SERVER = [fileURLToPath(new URL("../../dist/radar.js", import.meta.url)), "mcp"];
const STARTS = 20;
const FINISHES = 20;
const WORKERS = 10;
/** As long as real ones get. */
const MODEL = "claude-sonnet-4-5-20250929";
const INITIALIZE = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "0" } },
};

async function startUp({ node, env }) {
  const [answered, bare] = [[], []];
  for (let run = 0; run < STARTS; run++) {
    let began = performance.now();
    const server = spawn(node, SERVER, { env });
    server.stdin.write(`${JSON.stringify(INITIALIZE)}\n`);
    const [reply] = await once(server.stdout, "data");
    answered.push(performance.now() - began);
    if (JSON.parse(reply).result.serverInfo.name !== "radar") throw new Error(`initialize got ${reply}`);
    server.stdin.end();
    await once(server, "exit");
    began = performance.now();
    await once(spawn(node, ["-e", "0"], { env }), "exit");
    bare.push(performance.now() - began);
  }
  return {
    measure: "`radar mcp` answers `initialize`, median",
    ...ranked(answered, 50),
    unit: "ms",
    baseline: { name: "`node -e 0`", value: percentile(bare, 50) },
    budget: timesBaseline(3),
  };
}

function logOf({ env }, { pid }, event) {
  const lines = readFileSync(join(env.SCRIPTED_DIR, `${pid}.jsonl`), "utf8").split("\n");
  return lines.slice(0, -1).flatMap((line) => (JSON.parse(line).event === event ? JSON.parse(line) : []));
}

/** From the order to finish until the parent's own record of taking the message. */
async function wakeUp(installation, client, lead, workers) {
  const samples = [];
  for (let run = 0; run < FINISHES; run++) {
    const worker = workers[run % workers.length];
    await client.call("radar.agent.prompt", { agent: worker.id, text: "[hang]" });
    await client.call("radar.agent.wait", { agent: lead.id, until: ["waiting"], timeout_ms: 5000 });
    const finishedAt = Date.now();
    await order(installation, worker, FINISH);
    while (logOf(installation, lead, "prompt").length === run) {
      if (Date.now() > finishedAt + 10_000) throw new Error("The parent was not woken.");
      await sleep(20);
    }
    samples.push(logOf(installation, lead, "prompt")[run].at - finishedAt);
    await client.call("radar.agent.wait", { agent: lead.id, timeout_ms: 5000 });
  }
  const measure = "From a worker's finish to its ready parent's turn, p95";
  return { measure, ...ranked(samples, 95), unit: "ms", budget: atMost(500) };
}

export async function orchestration(installation) {
  const started = await startUp(installation);
  const { client } = await startRadar(installation);
  const ready = async (agent) => (await client.call("radar.agent.ready", { agent })).agent;
  // With no hooks, an agent keeps the model that it was launched with.
  const launch = (name, SCRIPTED_WITNESSES) => {
    const env = { ...installation.env, SCRIPTED_WITNESSES };
    return client.call("radar.agent.launch", { kind: "claude", name, model: MODEL, cwd: installation.project, env });
  };
  await launch("lead", "hooks,status");
  const lead = await ready("lead");
  const env = { ...installation.env, RADAR_RUN_ID: logOf(installation, lead, "start")[0].env.RADAR_RUN_ID };
  const tools = new Client({ name: "bench", version: "0" });
  await tools.connect(new StdioClientTransport({ command: installation.node, args: SERVER, env }));
  try {
    const names = Array.from({ length: FLEET_SIZE }, (_, index) => `fix-login-form-${index + 1}`);
    for (const name of names.slice(0, WORKERS))
      await tools.callTool({ name: "spawn_agent", arguments: { kind: "claude", name } });
    for (const name of names.slice(WORKERS)) await launch(name, "status");
    const agents = await Promise.all(names.map(ready));
    const listing = await tools.callTool({ name: "list_agents" });
    if (!names.every((name) => listing.content[0].text.includes(`"${name}"`)))
      throw new Error("list_agents left an agent out.");
    const size = Buffer.byteLength(JSON.stringify(listing)) / 1000;
    return [
      await wakeUp(installation, client, lead, agents.slice(0, WORKERS)),
      started,
      { measure: "`list_agents`, 50 agents, as sent", value: size, unit: "KB", budget: atMost(8) },
    ];
  } finally {
    await tools.close();
  }
}
