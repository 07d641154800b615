// Wires resuming, forking and handing off. Their code is loaded at first use.

import type { Feature } from "../../../../daemon/feature.ts";
import { logFault } from "../../../../daemon/log.ts";
import type { Services } from "../../../../daemon/services.ts";
import { Collection } from "../../../../store/collection.ts";
import type { Handoff, Parts } from "./parts.ts";

export function createContinuing(services: Services): Feature {
  const { operations } = services;
  /** By the very params that are given to a launch, which no client can forge. */
  const steps = new WeakMap<object, Parameters<Parts["launch"]>[2]>();
  const stored = new Collection<Handoff>(services.db, "handoffs");
  const handoffs = new Map(stored.all().map((handoff) => [handoff.from, handoff]));
  const parts: Parts = {
    ...{ services, stored, handoffs },
    launch({ principal }, params, prepare) {
      steps.set(params, prepare);
      return services.call("radar.agent.launch", params, { principal });
    },
  };
  return {
    methods: {
      "radar.history.resume": (params, call) =>
        operations.run(call, { name: null, agentId: null }, async (target) => {
          const resumed = await (await import("./resume.ts")).resume(parts, params, call);
          Object.assign(target, { name: resumed.agent.name, agentId: resumed.agent.id });
          return resumed;
        }),
      "radar.agent.fork": (params, call) =>
        operations.run(call, { name: params.agent, agentId: null }, async (target) => {
          target.agentId = services.fleet.find(params.agent).id;
          return (await import("./fork.ts")).fork(parts, params, call);
        }),
      "radar.agent.handoff": (params, call) =>
        operations.run(call, { name: params.agent, agentId: null }, async (target) => {
          target.agentId = services.fleet.find(params.agent).id;
          return (await import("./handoff.ts")).handOff(parts, params, call);
        }),
      "radar.agent.briefing": async (params) => (await import("./handoff.ts")).rehearse(parts, params),
    },
    prepare: (params, { name }) => steps.get(params)?.(name) ?? null,
    // The old agent waits for a prompt that it will never get, so it takes none that is to pass on.
    firstPromptOf({ id }) {
      for (const { from, phase, turn } of handoffs.values())
        if (turn.agent === id || (from === id && phase !== "briefing")) return turn.prompt.id;
      return undefined;
    },
    start() {
      for (const handoff of handoffs.values())
        import("./handoff.ts")
          .then(({ carryOn }) => carryOn(parts, handoff))
          .catch((error) => logFault("a hand-off could not be finished", error));
    },
  };
}
