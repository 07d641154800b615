// Gives one task to three agents, waits for them all, and prints their answers.
//   node fan-out.js claude "Find the bug in src/cart.js"
import { connect } from "agent-radar";

const [kind = "claude", task = "Summarise this project."] = process.argv.slice(2);
const radar = await connect();

async function ask(angle) {
  const { agent } = await radar.launch({ kind, name: `review-${angle}` });
  const { delivery } = await radar.agent.prompt({ agent: agent.id, text: `${task} Think about ${angle}.` });
  if (delivery.status === "refused") return `${agent.name} was not asked: ${delivery.message}`;

  const { wait } = await radar.agent.wait({ agent: agent.id, delivery: delivery.id, timeout_ms: 600_000 });
  if (wait.outcome !== "reached" || wait.state === "blocked")
    return `${agent.name} is ${wait.state}. See it with: radar attach ${agent.name}`;

  const { text } = await radar.agent.read({ agent: agent.id, source: "answer" });
  await radar.agent.stop({ agent: agent.id });
  await radar.agent.forget({ agent: agent.id });
  return `${agent.name}: ${text}`;
}

try {
  for (const answer of await Promise.all(["correctness", "speed", "clarity"].map(ask))) console.log(answer);
} finally {
  radar.close();
}
