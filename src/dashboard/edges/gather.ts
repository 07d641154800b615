// Each change rebuilds the tree. Where that is dear, the changes that follow one are taken in together.
import type { Push } from "../../protocol/views.ts";

type Changes = Extract<Push, { type: "changes" }>;

/** A change that costs less is never held. */
const CHEAP_MS = 2;
const REST_PER_MS = 6;
const MAX_REST_MS = 40;

export function merged(earlier: Changes, later: Changes): Changes {
  const changed = new Map(earlier.changed.map((agent) => [agent.id, agent]));
  for (const agent of later.changed) changed.set(agent.id, agent);
  const removed = [
    ...earlier.removed.filter((id) => !later.changed.some((agent) => agent.id === id)),
    ...later.removed,
  ];
  const sections = (earlier.sections || later.sections) && { ...earlier.sections, ...later.sections };
  return { ...later, changed: [...changed.values()], removed, sections };
}

export class Gatherer {
  private readonly take: (changes: Changes) => void;
  private held: Changes | null = null;
  private timer: NodeJS.Timeout | undefined;
  private restsUntil = 0;

  constructor(take: (changes: Changes) => void) {
    this.take = take;
  }

  add(changes: Changes): void {
    this.held = this.held ? merged(this.held, changes) : changes;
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
