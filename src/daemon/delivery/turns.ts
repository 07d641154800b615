// Carries out the steps of `model/turn.ts`: an agent is launched and prompted once, across crashes too.

import { randomUUID } from "node:crypto";
import type { AgentRecord } from "../../model/agent.ts";
import { boxHolds } from "../../model/input-box.ts";
import { freeName } from "../../model/names.ts";
import type { Turn, TurnFacts, TurnPrompt } from "../../model/turn.ts";
import { MAX_REPAIRS } from "../../model/turn.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Core } from "../core.ts";
import type { Feature, LocalCall, Preparation } from "../feature.ts";
import type { Tracker } from "../observe/tracker.ts";
import type { Principal } from "../operations/operations.ts";
import { readKeymap } from "./keymaps.ts";
import { watchFor } from "./keys.ts";
import type { PromptQueue } from "./queue.ts";

/** How long a turn has to show itself after a daemon has come back. */
const TURN_SHOWS_MS = 1500;
/** Backspaces in one round: the way to empty an input box that has no key for that. */
const ERASED = { least: 32, most: 256 };
const REDRAW_MS = 200;

export const newPrompt = (text: string): TurnPrompt => ({
  id: `turn.${randomUUID()}`,
  text,
  afterTurn: null,
  repairs: 0,
  looked: false,
});

/** Whoever wants a turn. */
export interface TurnOwner {
  principal: Principal;
  /** Stores the turn. It is called before each step that must not be taken twice. */
  save(): void;
}

export class Turns implements Feature {
  /** By the very params that are given to a launch, which no client can forge. */
  private readonly launching = new WeakMap<object, Preparation>();

  constructor(
    private readonly core: Core,
    private readonly queue: PromptQueue,
    private readonly call: LocalCall,
  ) {}

  /** Its part in a launch. */
  prepare(params: object): Preparation | null {
    return this.launching.get(params) ?? null;
  }

  agentOf({ agent }: Turn): AgentRecord | undefined {
    return agent === null ? undefined : this.core.fleet.byId(agent);
  }

  factsOf(turn: Turn): TurnFacts {
    const agent = this.agentOf(turn);
    const { id, afterTurn } = turn.prompt;
    const delivery = afterTurn === null ? null : (this.core.operations.store.get(id)?.delivery ?? null);
    return { agent, delivery, queued: agent ? this.queue.count(agent) : 0 };
  }

  async launch(
    turn: Turn,
    { principal, save }: TurnOwner,
    plan: () => Promise<Params<"radar.agent.launch">>,
    signal: AbortSignal,
  ): Promise<void> {
    const { fleet } = this.core;
    // What a crash left of an earlier try: an agent that has a pane, or one that never will.
    const earlier = this.agentOf(turn);
    if (earlier) await fleet.until(earlier, () => !earlier.run || earlier.run.process, signal);
    signal.throwIfAborted();
    if (!earlier?.run) {
      if (earlier) await this.call("radar.agent.forget", { agent: earlier.id }, { principal });
      const { workspace, ...planned } = await plan();
      turn.name = freeName(turn.name, (name) => fleet.isTaken(name));
      const params = { ...planned, name: turn.name };
      const onRecorded = ({ id }: AgentRecord): void => {
        turn.agent = id;
        save();
      };
      this.launching.set(params, { workspace, onRecorded });
      await this.call("radar.agent.launch", params, { principal });
    }
    turn.launched = true;
  }

  async send(turn: Turn, { principal, save }: TurnOwner): Promise<void> {
    const agent = this.agentOf(turn);
    if (!agent) return;
    const { prompt } = turn;
    prompt.afterTurn = agent.observation.turn;
    save();
    const request = { id: prompt.id, method: "radar.agent.prompt", params: { agent: agent.id }, principal };
    await this.queue.submit(request, agent, prompt.text, { ifBusy: "always" });
  }

  /** A delivery was cut short. Unless it began a turn, what is left of it in the input box is erased, and it goes again. */
  async repair(turn: Turn, { principal, save }: TurnOwner): Promise<void> {
    const { fleet, observer } = this.core;
    const { prompt } = turn;
    const agent = this.agentOf(turn);
    const tracker = agent && observer.trackerOf(agent);
    prompt.repairs++;
    prompt.looked = true;
    if (!tracker) return;
    const begun = (): boolean => agent.observation.turn > (prompt.afterTurn ?? 0);
    await fleet.until(agent, begun, AbortSignal.timeout(TURN_SHOWS_MS));
    for (let erased = 0; erased <= 2 * prompt.text.length + ERASED.most; ) {
      tracker.wantsStyles = true;
      await tracker.lookNow();
      const { draft, dialog } = tracker.reading ?? {};
      if (dialog || typeof draft !== "string" || (agent.state !== "idle" && agent.state !== "done")) return;
      if (draft === "" && !begun() && prompt.repairs <= MAX_REPAIRS)
        turn.prompt = { ...newPrompt(prompt.text), repairs: prompt.repairs };
      // An editor that has scrolled can show only blank rows of what is left. Anything else in the box is a person's.
      const hasScrolled = erased > 0 && draft !== "" && draft.trim() === "";
      if (!hasScrolled && !boxHolds(draft, prompt.text)) return;
      // It was never sent, so no turn so far was its own.
      prompt.afterTurn = agent.observation.turn;
      save();
      const keys: string[] = Array(Math.min(Math.max(draft.length, ERASED.least), ERASED.most)).fill("BSpace");
      // Only once: it may be Ctrl+C, of which two quit.
      const clear = erased === 0 && readKeymap(this.core, tracker)?.clearAll;
      if (clear && tracker.run.pane) await tracker.server.mux.paste(tracker.run.pane, [clear], false);
      else await this.call("radar.agent.send_keys", { agent: agent.id, keys }, { principal });
      erased += keys.length;
      await untilSteady(tracker, draft);
    }
  }
}

/** Codex can take a frame for each key, and the next paste would wait behind all those that it has yet to read. */
async function untilSteady(tracker: Tracker, before: string): Promise<void> {
  let last: string | null | undefined = before;
  const hasChanged = (): boolean => tracker.reading?.draft !== last;
  if (!(await watchFor(tracker, hasChanged))) return;
  do last = tracker.reading?.draft;
  while (await watchFor(tracker, hasChanged, REDRAW_MS));
}
