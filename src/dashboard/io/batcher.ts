// Each change rebuilds the tree. Where that is dear, the changes that follow one are taken in together.
import { type Changes, mergeChanges } from "../../client/fleet.ts";

/** A change that costs less is never held. */
const CHEAP_MS = 2;
const REST_PER_MS = 6;
const MAX_REST_MS = 40;

export class ChangeBatcher {
  private held: Changes | null = null;
  private timer: NodeJS.Timeout | undefined;
  private restsUntil = 0;

  constructor(private readonly take: (changes: Changes) => void) {}

  add(changes: Changes): void {
    this.held = this.held ? mergeChanges(this.held, changes) : changes;
    const restMs = this.restsUntil - performance.now();
    if (restMs <= 0) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), restMs);
  }

  flush(): void {
    const { held } = this;
    if (!held) return;
    clearTimeout(this.timer);
    Object.assign(this, { held: null, timer: undefined });
    const began = performance.now();
    this.take(held);
    const costMs = performance.now() - began;
    this.restsUntil = costMs < CHEAP_MS ? 0 : began + costMs + Math.min(costMs * REST_PER_MS, MAX_REST_MS);
  }
}
