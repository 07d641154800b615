import { expect } from "vitest";
import { startRig } from "./rig.ts";
import { eachKind } from "./traits.ts";

eachKind("usage")(
  "%s: a prompt that is queued behind the reply that spends the budget never reaches the model",
  async (kind) => {
    const rig = await startRig();
    rig.configure('[prices]\n"mock-1" = { input = 3, output = 15, cache_read = 0.3 }\n');
    const agent = await rig.start(kind, "a", "--budget", "0.0001");
    await rig.prompt("a", "first [after 1000]");
    await rig.prompt("a", "second");
    await agent.becomes({ state: "blocked", reason: "budget", queued: 1, budget: { exceeded: true } });
    expect(rig.prompts()).toHaveLength(1);
    await rig.ok(["agent", "budget", "a", "50"]);
    await agent.becomes({ state: "done", turn: 2 });
  },
);
