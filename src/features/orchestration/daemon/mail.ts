// Each parent's waiting notices, and the one prompt in its queue that carries them.
// A notice is tied to its prompt on disk before the prompt is stored, so after any crash it goes in once or not at all.

import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { MESSAGE_METHOD } from "../../../daemon/delivery/queue.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { Collection } from "../../../store/collection.ts";
import { bounded, composeMessage, type Notice } from "../model/notices.ts";

/** A function, for a worker whose id is not known yet. */
type Held = readonly string[] | (() => readonly string[]);

interface Box {
  parent: string;
  /** `carried`: the prompt holds it. */
  notices: (Notice & { carried?: boolean })[];
  prompt: string | null;
}

/** Lets a turn's answer catch up with word of its end, and lets workers that finish together share a message. */
const GATHER_MS = 100;
/** The prompt went unsent for one of these reasons, and its notices wait for another. */
const TRY_AGAIN = ["stopped", "exited", "unsupported", "queue-full"];
const RETRY_MS = 2000;

/** A change to a box refreshes its parent, and `flush` answers that event. `changed` is for parents that are no agents. */
export class Mail extends EventEmitter<{ changed: [parent: string] }> {
  private readonly stored: Collection<Box>;
  private readonly boxes = new Map<string, Box>();
  private readonly saved = new Map<string, string>();
  /** Workers whose notices stay where they are, because a tool call is about to give their state. */
  private readonly holds = new Set<{ parent: string; workers: Held }>();
  private readonly timers = new Set<string>();
  private readonly refusedAt = new WeakMap<Box, number>();

  constructor(private readonly services: Services) {
    super();
    this.stored = new Collection(services.db, "notices");
    for (const box of this.stored.all()) {
      this.boxes.set(box.parent, box);
      this.saved.set(box.parent, JSON.stringify(box));
    }
  }

  noticesFor(parent: string): readonly Notice[] {
    return this.boxes.get(parent)?.notices ?? [];
  }

  edit(parent: string, change: (notices: Notice[]) => Notice[]): void {
    const box = this.boxes.get(parent) ?? { parent, notices: [], prompt: null };
    box.notices = bounded(change(box.notices));
    this.save(box);
    this.changed(parent);
  }

  /** Returns the function that ends the hold. */
  hold(parent: string, workers: Held): () => void {
    const hold = { parent, workers };
    this.holds.add(hold);
    this.changed(parent);
    return () => {
      this.holds.delete(hold);
      this.changed(parent);
    };
  }

  due(parent: string): Notice[] {
    const held = [...this.holds]
      .filter((hold) => hold.parent === parent)
      .flatMap(({ workers }) => (typeof workers === "function" ? workers() : workers));
    const waiting = this.noticesFor(parent).filter(({ worker }) => !held.includes(worker));
    const wait = Math.min(...waiting.map(({ at }) => at)) + GATHER_MS - this.services.clock.now();
    // Longer than that, the clock has been set back.
    if (wait <= 0 || wait > GATHER_MS) return waiting;
    this.flushIn(parent, wait + 1);
    return [];
  }

  /** For a parent that has no queue. */
  take(parent: string): string | null {
    const due = this.due(parent);
    if (due.length === 0) return null;
    this.edit(parent, (notices) => notices.filter((notice) => !due.includes(notice)));
    return composeMessage(due);
  }

  drop(parent: string): void {
    if (this.boxes.has(parent)) this.save({ parent, notices: [], prompt: null });
  }

  /** Brings the parent's queue in line with its notices. */
  flush(parent: AgentRecord): void {
    const box = this.boxes.get(parent.id);
    if (!box) return;
    const { prompts, operations } = this.services;
    const stage = box.prompt === null ? null : prompts.stageOf(parent, box.prompt);
    if (stage === "started") return;
    if (box.prompt !== null && stage === null) {
      const delivery = operations.store.get(box.prompt)?.delivery;
      const unsent = !delivery || (delivery.status !== "unconfirmed" && TRY_AGAIN.includes(delivery.reason ?? ""));
      if (delivery?.status === "refused") this.refusedAt.set(box, this.services.clock.now());
      box.notices = box.notices.filter(({ carried }) => unsent || !carried);
      box.prompt = null;
    }

    const pause = (this.refusedAt.get(box) ?? 0) + RETRY_MS - this.services.clock.now();
    if (pause > 0) this.flushIn(parent.id, pause);
    const due = stage === "pending" || (this.takesPrompts(parent) && pause <= 0) ? this.due(parent.id) : [];
    for (const notice of box.notices) notice.carried = due.includes(notice);
    if (due.length === 0 && box.prompt !== null) prompts.cancel(box.prompt);
    box.prompt = due.length === 0 ? null : (box.prompt ?? randomUUID());
    this.save(box);
    if (box.prompt === null) return;

    const text = composeMessage(due);
    if (stage === "pending") return void operations.store.rewritePrompt(box.prompt, text);
    const request = { id: box.prompt, method: MESSAGE_METHOD, params: { agent: parent.id } };
    void prompts.submit(request, parent, text, { ifBusy: "always", asCommand: false });
  }

  takesPrompts(parent: AgentRecord): boolean {
    return !parent.stopped && !!(parent.sleep ?? this.services.observer.trackerOf(parent)?.kind.input);
  }

  changed(parent: string): void {
    const record = this.services.fleet.byId(parent);
    if (record) this.services.fleet.refresh(record);
    else this.emit("changed", parent);
  }

  private flushIn(parent: string, ms: number): void {
    if (this.timers.has(parent)) return;
    this.timers.add(parent);
    this.services.clock.after(ms, () => this.timers.delete(parent) && this.changed(parent));
  }

  private save(box: Box): void {
    const { parent } = box;
    const json = box.notices.length > 0 || box.prompt !== null ? JSON.stringify(box) : undefined;
    if (json === this.saved.get(parent)) return;
    if (json === undefined) {
      this.stored.remove(parent);
      this.boxes.delete(parent);
      this.saved.delete(parent);
    } else {
      this.stored.put(parent, box);
      this.boxes.set(parent, box);
      this.saved.set(parent, json);
    }
  }
}
