// A toy agent that tells Radar what it is doing. Each line that you type is a turn.
//   radar launch node -- publisher.js
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createPublisher } from "agent-radar";

const publisher = createPublisher({
  source: "example",
  label: "shouter",
  onProblem: (error) => console.error(error.message),
});
publisher.setSession(randomUUID());
publisher.publish("facts", { model: "upper-case-1" });
publisher.publish("execution", { activity: "idle" });

for await (const line of createInterface({ input: process.stdin })) {
  await publisher.publish("execution", { activity: "working" });
  await sleep(200);
  console.log(line.toUpperCase());
  await publisher.publish("execution", { activity: "idle", last_outcome: { result: "finished" } });
}
await publisher.close();
