import type { Call, Preparation } from "../../../../daemon/feature.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { Turn } from "../../../../model/turn.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import type { Collection } from "../../../../store/collection.ts";

/** A hand-off under way. It is stored before each step, and the next daemon takes it from there. */
export interface Handoff {
  from: string;
  /** `starting`: nothing has been taken from the old agent yet. From `passing` on there is no way back. */
  phase: "starting" | "passing" | "briefing";
  /** How the old agent stood before it was stopped. */
  standing: string;
  /** The new agent, and the briefing as its prompt. */
  turn: Turn;
}

export interface Parts {
  services: Services;
  /** Those under way, by the old agent's id. */
  handoffs: Map<string, Handoff>;
  stored: Collection<Handoff>;
  /** Launches an agent for this caller, with one more step once its name is held. */
  launch(
    call: Call,
    params: Params<"radar.agent.launch">,
    prepare: (name: string) => Preparation | Promise<Preparation>,
  ): Promise<Results["radar.agent.launch"]>;
}
