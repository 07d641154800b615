// A start has happened once the agent is seen to be up, in the conversation that it was given.

import { kindNamed } from "../../agents/kinds.ts";
import { type AgentProcess, type AgentRecord, workerOf } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { Core } from "../core.ts";
import type { Launcher } from "./launcher.ts";
import type { Stopper } from "./stopper.ts";

/** How long an agent that is up has to name its conversation, or to die of not finding it. */
const LAST_DOUBT_MS = 1000;
/** The same, when its command line does not show that it was asked for one. */
const ONLY_WITNESS_MS = 4000;

/** `dialog`: it asks something first. `elsewhere`: it is up, in another conversation. */
type Arrival = "up" | "dialog" | "elsewhere";

export class StartCheck {
  constructor(
    private readonly core: Core,
    private readonly launcher: Launcher,
    private readonly stopper: Stopper,
  ) {}

  /** Returns notes for the user. Fails if the agent ends, shows no sign of being ready, or is in another conversation. */
  async confirm(record: AgentRecord, run: AgentProcess | null, session: AgentRecord["session"]): Promise<string[]> {
    const { lanes, fleet } = this.core;
    // Its lane is taken as it leaves `starting`, ahead of the queue, so that no prompt goes into the wrong conversation.
    // Any sooner, and a stop would have to wait for a slow start.
    const taken = await fleet.until(
      record,
      () => record.state !== "starting" && { notes: lanes.run(record.id, () => this.judge(record, run, session)) },
    );
    return taken?.notes ?? [];
  }

  private async judge(
    record: AgentRecord,
    run: AgentProcess | null,
    session: AgentRecord["session"],
  ): Promise<string[]> {
    const { name, recipe } = record;
    // Another start has taken over, and answers for itself.
    if (record.run && record.run !== run) return [];
    const arrival = await this.arrivalOf(record, run, session?.id);
    if (arrival === "up" || !session) return [];
    if (arrival === "dialog") return [`${name} asks something before it opens its conversation.`];
    await this.stopper.suspend(record);
    this.core.fleet.apply(record, { type: "session-restored", session });
    throw new RadarError(
      "not_resumed",
      `${name} did not come up in its conversation (${session.id}), so it was stopped. If ${recipe.program} is a wrapper, have it pass its arguments on. "radar start ${name} --fresh" begins a new one.`,
    );
  }

  private wasAsked(run: AgentProcess, sessionId: string): boolean {
    const birth = workerOf(run);
    return !!birth && this.core.observer.processes.argv(birth.pid).some((word) => word.includes(sessionId));
  }

  private async arrivalOf(
    record: AgentRecord,
    run: AgentProcess | null,
    sessionId: string | undefined,
  ): Promise<Arrival> {
    const { fleet, observer } = this.core;
    const { name } = record;
    await this.launcher.ready(record);
    const tracker = observer.trackerOf(record);
    if (!run || !tracker || !kindNamed(record.kind).input) return "up";
    if (sessionId && record.state !== "blocked") {
      const patience = AbortSignal.timeout(this.wasAsked(run, sessionId) ? LAST_DOUBT_MS : ONLY_WITNESS_MS);
      await fleet.until(record, () => tracker.toldSession || record.run !== run, patience);
      await this.launcher.ready(record);
    }
    if (record.state === "unknown")
      throw new RadarError(
        "not_ready",
        `${name} is running, but has shown no sign of being ready. "radar agent read ${name}" shows its screen.`,
      );
    if (!sessionId) return "up";
    if (tracker.toldSession) return record.session?.id === sessionId ? "up" : "elsewhere";
    return record.state === "blocked" ? "dialog" : this.wasAsked(run, sessionId) ? "up" : "elsewhere";
  }
}
