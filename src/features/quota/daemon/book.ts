// The latest figures of every window, here and on other hosts.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Services } from "../../../daemon/services.ts";
import type { QuotaReading } from "../../../model/quota.ts";
import { Collection } from "../../../store/collection.ts";
import { ANNOUNCER } from "../../attention/api.ts";
import { endOf, isCurrent, type Kept, keyOf, take } from "../model/windows.ts";
import { noticeOf } from "../model/words.ts";
import type { Quota } from "../protocol.ts";

export const LOCAL = "local";
/** Far more accounts than anyone has. Past it, new windows are left out. */
const MAX_WINDOWS = 500;
/** A window that is over is kept a while, since it tells an old reading from a new one. */
const KEPT_MS = 7 * 86_400_000;

const iso = (at: number): string => new Date(at).toISOString();

export class Book {
  private readonly stored: Collection<Kept>;
  private readonly windows = new Map<string, Kept>();
  private nextEnd = Number.POSITIVE_INFINITY;

  constructor(private readonly services: Services) {
    this.stored = new Collection(services.db, "quotas");
    for (const kept of this.stored.all()) this.windows.set(keyOf(kept.quota), kept);
    if (this.windows.size > 0) this.publish();
  }

  all(): Quota[] {
    return [...this.windows.values()].map(({ quota }) => quota);
  }

  /** This machine's first. */
  current(): Quota[] {
    const now = this.services.clock.now();
    const order = ({ host, kind, account, scope }: Quota): string =>
      [host === LOCAL ? "" : host, kind, account, scope].join("\0");
    const compare = (a: Quota, b: Quota): number =>
      order(a) === order(b) ? a.window_minutes - b.window_minutes : order(a) < order(b) ? -1 : 1;
    return this.all()
      .filter((quota) => isCurrent(quota, now))
      .sort(compare);
  }

  hear(kind: string, home: string, { at, windows, maybeOld = false }: QuotaReading): void {
    // What was written before the clock was set back has no age that can be known.
    const now = this.services.clock.now();
    const quotas = windows.map(({ scope, minutes, percent, resetsAt }) => ({
      host: LOCAL,
      kind,
      account: resolve(home),
      scope,
      window_minutes: minutes,
      used_percent: percent,
      resets_at: resetsAt === null ? null : iso(resetsAt),
      seen_at: iso(Math.min(at, now)),
    }));
    this.add(quotas, maybeOld || at > now + 1000);
  }

  add(quotas: readonly Quota[], maybeOld = false): void {
    const now = this.services.clock.now();
    let changed = false;
    for (const quota of quotas) {
      const key = keyOf(quota);
      const taken = take(this.windows.get(key), quota, maybeOld, now);
      if (!taken || (!this.windows.has(key) && this.windows.size >= MAX_WINDOWS)) continue;
      // Stored first: after a crash a notice may be missed, but never comes twice.
      this.stored.put(key, taken.kept);
      this.windows.set(key, taken.kept);
      changed = true;
      if (taken.notice) this.services.use(ANNOUNCER).notice(noticeOf(quota, homedir(), now), { type: "quota", quota });
    }
    if (changed) this.publish();
  }

  forget(isGone: (quota: Quota) => boolean): void {
    const gone = this.all().filter(isGone).map(keyOf);
    for (const key of gone) {
      this.stored.remove(key);
      this.windows.delete(key);
    }
    if (gone.length > 0) this.publish();
  }

  tick(): void {
    const now = this.services.clock.now();
    if (now < this.nextEnd) return;
    this.forget((quota) => now > endOf(quota) + KEPT_MS);
    this.publish();
  }

  private publish(): void {
    const quotas = this.current();
    this.nextEnd = Math.min(...quotas.map(endOf));
    this.services.rows.setSection("quotas", quotas);
  }
}
