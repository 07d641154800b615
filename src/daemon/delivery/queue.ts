// Each agent's stored queue of prompts. A prompt is marked as started before its first byte, so it goes in at most once.

import { setTimeout as sleep } from "node:timers/promises";
import { type AgentRecord, holdOn } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { type Obstacle, obstacle } from "../../model/gate.ts";
import { isCommand, type Refusal, refuseText, withLineFeeds } from "../../model/prompt.ts";
import { isHold } from "../../model/state.ts";
import type { Delivery, DeliveryStatus, Operation } from "../../protocol/views.ts";
import type { OperationRecord } from "../../store/operations.ts";
import { noteShortage } from "../../system/shortage.ts";
import type { Core } from "../core.ts";
import { firstOf } from "../feature.ts";
import { logFault } from "../log.ts";
import type { Request } from "../operations/operations.ts";
import { gateFacts, readKeymap } from "./keymaps.ts";
import { Typist } from "./typist.ts";

export interface PromptOptions {
  /** `always` queues whatever state the agent is in; `first` does too, ahead of what is waiting. */
  ifBusy: "queue" | "refuse" | "steer" | "always" | "first";
  asCommand?: boolean;
}

type Entry = OperationRecord & { delivery: Delivery };

/** The method of a prompt that is a message from Radar itself. Its text may change until it starts to go in. */
export const MESSAGE_METHOD = "radar.message";

const MAX_QUEUED = 1000;
/** A terminal hands over a longer paste in parts, and an agent that has just drawn its box may drop the first. */
const ONE_READ_BYTES = 1000;
const WARM_UP_MS = 3000;
/** A person who has just emptied the box may have sent their text, or be about to type more. */
const AFTER_DRAFT_MS = 500;
/** How long a plain program has to turn out a wrapper of some agent. */
const WRAPPER_MS = 20_000;

const LOADING_MS = 15_000;
const POLL_MS = 100;
const RETRY_MS = 1000;
const SHORTAGE: Refusal = { reason: "daemon", message: "The daemon is short of disk space or of file descriptors." };

const BEHIND_FIRST: Obstacle = { reason: "behind", message: "Another prompt is ahead of it.", passing: true };

const OUTCOMES: Record<DeliveryStatus, Operation["outcome"]> = {
  queued: null,
  accepted: "completed",
  observed: "completed",
  unconfirmed: "unknown",
  refused: "refused",
  cancelled: "cancelled",
};

export class PromptQueue {
  private readonly queues = new Map<string, Entry[]>();
  /** The first attempt at each new prompt. A repeat of its request waits for the same receipt. */
  private readonly attempts = new Map<string, Promise<unknown>>();
  private readonly steers = new WeakSet<Entry>();
  private readonly pumping = new Set<string>();
  private open = false;

  constructor(private readonly core: Core) {
    const unfinished = core.operations.store.unfinished();
    for (const entry of unfinished.filter((record): record is Entry => record.delivery !== null)) {
      const message =
        "The daemon stopped while the prompt was being sent. Radar will not paste it again; look at the agent before you resend it.";
      if (entry.state === "started")
        this.settle(entry, { status: "unconfirmed", reason: "daemon-stopped", message, turn: null });
      else this.entriesOf(entry.agent_id ?? "", true).push(entry);
    }
    core.fleet.follow(
      (record) => this.consider(record),
      (record) => this.cancelAll(record, "forgotten", `${record.name} was forgotten.`),
    );
  }

  /** Nothing is typed until the daemon has caught up, nor once it is stopping. */
  setOpen(open: boolean): void {
    this.open = open;
    for (const record of this.core.fleet.all()) this.consider(record);
  }

  count(record: AgentRecord): number {
    return this.entriesOf(record.id).length;
  }

  delivery(id: string): Delivery | null {
    return this.core.operations.find(id).delivery;
  }

  isPending(record: AgentRecord, id: string): boolean {
    return this.stageOf(record, id) !== null;
  }

  /** Null once it has left the queue. */
  stageOf(record: AgentRecord, id: string): Operation["state"] | null {
    return this.entriesOf(record.id).find((entry) => entry.id === id)?.state ?? null;
  }

  /** Stores the prompt before it returns. The promise waits for the receipt only if the prompt can go in now. */
  submit(
    request: Request,
    record: AgentRecord,
    given: string,
    { ifBusy, asCommand = false }: PromptOptions,
  ): Promise<Delivery> {
    const { operations, lanes, fleet } = this.core;
    if (operations.earlier(request)) return this.receipt(request.id);
    const text = withLineFeeds(given);
    const delivery: Delivery = {
      id: request.id,
      status: "queued",
      reason: null,
      message: null,
      agent: record.name,
      turn: null,
    };
    const target = { name: record.name, agentId: record.id };
    const entry: Entry = { ...operations.draft(request, target, "pending"), delivery };
    const ahead = this.count(record);
    const refusal = refuseText(text, asCommand) ?? (ahead > 0 ? this.refuseBehind(record, ifBusy, ahead) : null);
    if (refusal) return Promise.resolve(this.settle(entry, { status: "refused", ...refusal, turn: null }, "add"));
    operations.store.add(entry, text);

    const entries = this.entriesOf(record.id, true);
    // A steered prompt that has to wait still goes ahead of the others, but behind earlier ones of its sort.
    const place = ifBusy === "steer" ? entries.findLastIndex((other) => this.steers.has(other)) + 1 : 0;
    if (ifBusy === "steer") this.steers.add(entry);
    if (ifBusy === "first" || ifBusy === "steer") entries.splice(place, 0, entry);
    else entries.push(entry);
    const waits = ifBusy === "always" || ifBusy === "first" || (ahead > 0 && ifBusy !== "steer");
    if (waits)
      this.hold(entry, this.obstacleOf(record) ?? { reason: "behind", message: `It goes in after ${ahead} more.` });
    else {
      const first = (): Promise<void> => lanes.run(record.id, () => this.attempt(record, entry, ifBusy));
      // A prompt in its queue wakes an agent, and the caller gets the receipt that it would have had.
      const isDecided = (): boolean =>
        !record.sleep ||
        !!holdOn(record) ||
        !!this.core.observer.trackerOf(record)?.dialog() ||
        entry.state !== "pending";
      const attempt = (record.sleep ? fleet.until(record, isDecided).then(first) : first()).catch((error) => {
        if (!noteShortage(error)) throw error;
        this.hold(entry, SHORTAGE);
      });
      const settled = attempt.finally(() => this.attempts.delete(entry.id) && fleet.refresh(record));
      this.attempts.set(entry.id, settled);
    }
    fleet.refresh(record);
    return this.receipt(entry.id);
  }

  async receipt(id: string): Promise<Delivery> {
    await this.attempts.get(id);
    return this.delivery(id) as Delivery;
  }

  cancel(id: string): void {
    const { agent_id, state, delivery } = this.core.operations.find(id);
    if (delivery?.status === "cancelled") return;
    const entry = this.entriesOf(agent_id ?? "").find((queued) => queued.id === id && queued.state === "pending");
    if (!entry)
      throw new RadarError(
        "not_cancellable",
        `${id} has already ${state === "completed" ? "ended" : "begun"}. Only a queued prompt can be cancelled.`,
      );
    const message = "It was withdrawn from the queue.";
    this.settle(entry, { status: "cancelled", reason: "cancelled", message, turn: null }, "update");
  }

  cancelAll(record: AgentRecord, reason: string, message: string): void {
    for (const entry of this.entriesOf(record.id).filter(({ state }) => state === "pending")) {
      this.settle(entry, { status: "cancelled", reason, message, turn: null });
    }
  }

  /** Gives an agent's waiting prompts to another, under the same ids. The caller holds the lane of the first. */
  move(from: AgentRecord, to: AgentRecord): void {
    const { fleet, operations } = this.core;
    const [source, target] = [this.entriesOf(from.id), this.entriesOf(to.id, true)];
    // Whoever wrote a message of Radar's own writes it again.
    const moving = source.filter(({ state, method }) => state === "pending" && method !== MESSAGE_METHOD);
    for (const [place, entry] of moving.entries()) {
      const { reason, message } = BEHIND_FIRST;
      const delivery = { ...entry.delivery, agent: to.name, reason, message };
      const moved = { agent_id: to.id, target: to.name, delivery };
      operations.store.update({ ...entry, ...moved });
      source.splice(source.indexOf(entry), 1);
      target.splice(place, 0, Object.assign(entry, moved));
    }
    if (source.length === 0) this.queues.delete(from.id);
    if (target.length === 0) this.queues.delete(to.id);
    fleet.refresh(from);
    fleet.refresh(to);
  }

  /** The agent that a prompt is for, which a hand-off can change. */
  addresseeOf(id: string): AgentRecord | undefined {
    return this.core.fleet.byId(this.core.operations.find(id).agent_id ?? "");
  }

  private firstPromptOf(record: AgentRecord): string | undefined {
    return firstOf(this.core.features, (feature) => feature.firstPromptOf?.(record));
  }

  private entriesOf(agentId: string, create = false): Entry[] {
    if (create && !this.queues.has(agentId)) this.queues.set(agentId, []);
    return this.queues.get(agentId) ?? [];
  }

  private refuseBehind(record: AgentRecord, ifBusy: PromptOptions["ifBusy"], ahead: number): Refusal | null {
    if (ahead >= MAX_QUEUED)
      return { reason: "queue-full", message: `${record.name} already has ${MAX_QUEUED} prompts queued.` };
    if (ifBusy !== "queue" && ifBusy !== "refuse") return null;
    const found = this.obstacleOf(record);
    if (found && !found.passing) return { reason: found.reason, message: found.message };
    return ifBusy === "refuse"
      ? { reason: found?.reason ?? "behind", message: `${record.name} has other prompts ahead of this one.` }
      : null;
  }

  private obstacleOf(record: AgentRecord, prompt?: { steer: boolean; command: boolean }): Obstacle | null {
    const tracker = this.core.observer.trackerOf(record);
    const found = obstacle(tracker ? gateFacts(tracker) : { record, reading: null, takesPrompts: false }, prompt);
    // What the box holds is then Radar's own paste, and nobody is to be told to clear that.
    const isTyping = found?.reason === "draft" && this.entriesOf(record.id).some(({ state }) => state === "started");
    return isTyping ? BEHIND_FIRST : found;
  }

  /** Called at every change to an agent, so it is quick to find nothing to do. */
  private consider(record: AgentRecord): void {
    const tracker = this.core.observer.trackerOf(record);
    if (tracker?.vacated) {
      tracker.vacated = false;
      this.cancelAll(record, "exited", `The agent in ${record.name} exited, and left a shell.`);
    }
    const entries = this.entriesOf(record.id);
    const first = entries.length > 0 ? this.firstPromptOf(record) : undefined;
    const next = first ? entries.find(({ id }) => id === first) : entries[0];
    if (tracker && tracker.wantsStyles !== (next !== undefined)) {
      tracker.wantsStyles = next !== undefined;
      if (next) tracker.lookSoon();
    }
    if (!next || !this.open || this.pumping.has(record.id) || this.attempts.has(next.id) || next.state !== "pending")
      return;
    if (record.state === "exited" && !record.wasReady) {
      this.cancelAll(record, "exited", `${record.name} exited before it was ready for a prompt.`);
      return;
    }
    if (tracker && !tracker.kind.input && record.state !== "starting") {
      const givenUpAt = tracker.run.startedAt + WRAPPER_MS;
      if (this.core.clock.now() < givenUpAt) tracker.lookSoon(givenUpAt + 1);
      else {
        this.cancelAll(record, "unsupported", `${record.name} runs ${record.kind}, whose input box Radar cannot see.`);
        return;
      }
    }
    const found = this.obstacleOf(record);
    // The attempt reads the keys afresh, and refuses a prompt that none can send.
    if (found && found.reason !== "keymap") {
      this.hold(next, found);
      return;
    }
    this.pumping.add(record.id);
    this.core.lanes
      .run(record.id, () => this.attempt(record, next, "always"))
      .catch((error) => {
        logFault("a delivery failed", error);
        return this.core.clock.sleep(RETRY_MS);
      })
      .finally(() => {
        this.pumping.delete(record.id);
        this.consider(record);
      });
  }

  private attempt(record: AgentRecord, entry: Entry, ifBusy: PromptOptions["ifBusy"]): Promise<void> {
    const attempt = (): Promise<void> => this.attemptNow(record, entry, ifBusy);
    const takesTurns = !record.session && this.core.observer.trackerOf(record)?.kind.input?.oneAtATime;
    return takesTurns ? this.core.lanes.run(`first prompt ${record.kind}`, attempt) : attempt();
  }

  private async attemptNow(record: AgentRecord, entry: Entry, ifBusy: PromptOptions["ifBusy"]): Promise<void> {
    const { observer, operations } = this.core;
    const tracker = observer.trackerOf(record);
    if (entry.state !== "pending" || entry.agent_id !== record.id) return;
    const bytes = Buffer.byteLength(operations.store.prompt(entry.id));
    if (tracker) {
      if (entry.delivery.reason === "draft") await this.core.clock.sleep(AFTER_DRAFT_MS);
      const warmAt = bytes > ONE_READ_BYTES && tracker.kind.input?.inbox !== "text" ? tracker.readyAt + WARM_UP_MS : 0;
      if (warmAt > this.core.clock.now() && !this.obstacleOf(record))
        await sleep(Math.min(warmAt - this.core.clock.now(), WARM_UP_MS));
      if (!this.obstacleOf(record))
        for (const feature of this.core.features) if (feature.warmUp) await feature.warmUp(tracker);
      tracker.wantsStyles = true;
      observer.processes.refresh();
      await tracker.lookNow();
      // One that has restarted itself, as after a trust dialog, would send the prompt without its conversation.
      for (let waited = 0; waited < LOADING_MS && tracker.isLoading && !this.obstacleOf(record); waited += POLL_MS) {
        await this.core.clock.sleep(POLL_MS);
        await tracker.lookNow();
      }
    }
    if (entry.state !== "pending") return;
    const text = operations.store.prompt(entry.id);
    const input = tracker?.kind.input;
    const keymap = tracker && readKeymap(this.core, tracker, text);
    const found =
      this.obstacleOf(record, { steer: ifBusy === "steer", command: isCommand(text) }) ??
      ((this.firstPromptOf(record) ?? entry.id) === entry.id ? null : BEHIND_FIRST);
    const mayWait = ifBusy === "always" ? found?.reason !== "keymap" : found?.passing && ifBusy !== "refuse";
    if (found && !mayWait) {
      this.settle(entry, { status: "refused", reason: found.reason, message: found.message, turn: null }, "update");
    } else if (found || !tracker || !input || !keymap || !this.open) {
      this.hold(entry, found ?? { reason: "daemon", message: "The daemon is starting or stopping." });
    } else {
      operations.store.update({ ...entry, state: "started" });
      entry.state = "started";
      const steered = record.state === "working";
      const receipt = await new Typist(this.core, tracker, input, keymap, text).deliver(
        entry.method === MESSAGE_METHOD,
      );
      if (receipt) this.settle(entry, { ...receipt, ...(steered && { steered }) });
      else {
        operations.store.note(Object.assign(entry, { state: "pending" }));
        await tracker.server.refresh();
        this.hold(entry, this.obstacleOf(record) ?? { reason: "pane", message: "Its pane took no input." });
      }
    }
  }

  private hold(entry: Entry, { reason, message }: Refusal): void {
    if (entry.delivery.reason === reason && (!isHold(reason) || entry.delivery.message === message)) return;
    entry.delivery = { ...entry.delivery, reason, message };
    this.core.operations.store.note(entry);
  }

  /** A caller is told that a prompt will never go in only once that is stored, or the next daemon would type it. */
  private settle(
    entry: Entry,
    receipt: Pick<Delivery, "status" | "reason" | "message" | "turn" | "steered">,
    how: "add" | "update" | "note" = "note",
  ): Delivery {
    const { operations } = this.core;
    const delivery = { ...entry.delivery, ...receipt };
    operations.complete(entry, OUTCOMES[receipt.status], receipt.message, null, (completed) =>
      operations.store[how]({ ...completed, delivery }, null),
    );
    entry.delivery = delivery;
    const agentId = entry.agent_id ?? "";
    const rest = this.entriesOf(agentId).filter((other) => other !== entry);
    if (rest.length > 0) this.queues.set(agentId, rest);
    else this.queues.delete(agentId);
    const record = this.core.fleet.byId(agentId);
    if (record) this.core.fleet.refresh(record);
    return entry.delivery;
  }
}
