// Prompts each of 50 ready agents over the socket, and times the `accepted` receipt.
import { ranked } from "../measure/percentile.js";
import { atMost } from "../report.js";
import { launchFleet } from "../rig/fleet.js";

export async function prompt(installation) {
  const { client, agents } = await launchFleet(installation);
  const samples = [];
  for (const { id } of agents) {
    const sentAt = performance.now();
    const { delivery } = await client.call("radar.agent.prompt", { agent: id, text: "Say PONG, and nothing else." });
    samples.push(performance.now() - sentAt);
    if (delivery.status !== "accepted") throw new Error(`A prompt was ${delivery.status}: ${delivery.reason}`);
    await client.call("radar.agent.wait", { agent: id, delivery: delivery.id, timeout_ms: 15_000 });
  }
  return [{ measure: "A prompt's receipt, p95", ...ranked(samples, 95), unit: "ms", budget: atMost(250) }];
}
