// Sends each notice to the phone once, holds it while its person is at work on the fleet, and records why.

import { randomUUID } from "node:crypto";
import { logFault, tryToStore } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { needsYou } from "../../../model/state.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Collection } from "../../../store/collection.ts";
import { agentPath, runPath } from "../../../web/contract.ts";
import { ANNOUNCER, type Sent, type Words } from "../../attention/api.ts";
import { HOSTS } from "../../hosts/api.ts";
import { judge, needOf, type Presence } from "../model/holding.ts";
import type { Notice } from "../protocol.ts";
import { type Channel, channelsOf, type Message } from "./channels.ts";
import type { Devices } from "./devices.ts";

interface Entry extends Notice {
  /** Null for news that is about no one agent. `inView`: a turn that ended in a pane on show. */
  about: { agent: string; event: string; inView: boolean } | null;
}

const KEPT = 200;
/** Lets what comes together go as one, and a queued prompt follow the turn that has just ended. */
const GATHER_MS = 100;
const RETRY_MS = [1000, 5000, 30_000, 120_000];

const pathOf = ({ id, run, failure }: Agent): string => (run && failure ? runPath(run.id) : agentPath(id));

export class Pusher {
  private readonly stored: Collection<Entry>;
  private readonly entries: Entry[];
  /** Those that have yet to be sent or dropped, by their agents' ids. */
  private readonly waiting = new Map<string, Entry>();
  private cancelPass = (): void => {};
  private passAt = Number.POSITIVE_INFINITY;
  private passing: Promise<void> = Promise.resolve();

  constructor(
    private readonly services: Services,
    private readonly devices: Devices,
    private readonly atDashboard: () => number,
  ) {
    this.stored = new Collection(services.db, "notices");
    this.entries = this.stored.all();
    for (const entry of this.entries) {
      if (entry.outcome === "sending") this.settle(entry, "unknown", "the daemon stopped while it was being sent");
      if (entry.outcome === "held" && entry.about) this.waiting.set(entry.about.agent, entry);
    }
    this.review();
  }

  /** Judges again what is held. */
  review(): void {
    if (this.waiting.size > 0) this.passIn(GATHER_MS);
  }

  list(): Notice[] {
    return this.entries.map(({ about: _about, ...notice }) => notice);
  }

  aboutAgent(agent: Agent): void {
    const need = needOf(agent);
    if (!need) return;
    const earlier = this.waiting.get(agent.id);
    if (earlier) this.settle(earlier, "dropped", "a later notification replaced it");
    const about = { agent: agent.id, event: need.event, inView: agent.state === "idle" };
    this.waiting.set(agent.id, this.add(this.wordsOf([agent])[0]?.title ?? "", agent.name, about));
    this.passIn(GATHER_MS);
  }

  aboutFleet(words: Words, type: string): void {
    const message = { ...words, path: "/", tag: `${type} ${randomUUID()}`, urgent: false };
    this.send([this.add(words.title, null, null)], ["this type is never held"], message, this.channels());
  }

  private channels(): Channel[] {
    return channelsOf(this.services, this.devices);
  }

  private wordsOf(agents: readonly Agent[]): Words[] {
    const asEnded = (agent: Agent): Agent =>
      agent.state === "idle"
        ? { ...agent, state: "done", reason: agent.ended_in_view === "error" ? "error" : null }
        : agent;
    return this.services.use(ANNOUNCER).words(agents.map(asEnded));
  }

  private add(title: string, agent: string | null, about: Entry["about"]): Entry {
    const at = new Date(this.services.clock.now()).toISOString();
    const entry: Entry = { id: randomUUID(), at, agent, title, outcome: "held", why: "", channels: [], about };
    const isOver = ({ outcome }: Entry): boolean => outcome !== "held" && outcome !== "sending";
    while (this.entries.length >= KEPT && this.entries[0] && isOver(this.entries[0])) {
      const { id } = this.entries.shift() as Entry;
      tryToStore(() => this.stored.remove(id));
    }
    this.entries.push(entry);
    this.settle(entry, "held", "");
    return entry;
  }

  private settle(entry: Entry, outcome: Entry["outcome"], why: string): void {
    Object.assign(entry, { outcome, why });
    if (outcome !== "held" && entry.about && this.waiting.get(entry.about.agent) === entry)
      this.waiting.delete(entry.about.agent);
    tryToStore(() => this.stored.put(entry.id, entry));
  }

  private passIn(ms: number): void {
    const { clock } = this.services;
    if (clock.monotonic() + ms >= this.passAt) return;
    this.cancelPass();
    this.passAt = clock.monotonic() + ms;
    this.cancelPass = clock.after(ms, () => {
      this.passAt = Number.POSITIVE_INFINITY;
      this.passing = this.passing.then(() => this.pass()).catch((error) => logFault("notices failed", error));
    });
  }

  private rowOf(id: string): Agent | undefined {
    const record = this.services.fleet.byId(id);
    return record ? this.services.rows.of(record) : this.services.use(HOSTS).row(id);
  }

  /** Why the notice is no longer wanted, or else its agent's row. */
  private standing({ about }: Entry): Agent | string {
    const row = this.rowOf(about?.agent ?? "");
    if (!row || !about) return "the agent has gone";
    if (row.reported) return "its result went to its parent";
    if (row.muted || row.snoozed) return `the agent is ${row.muted ? "muted" : "snoozed"}`;
    // Its dialog may have been redrawn. Another dialog has a notice of its own, which takes the place of this one.
    return needOf(row)?.event === about.event && (about.inView || needsYou(row)) ? row : "it no longer needs you";
  }

  /** The last key in a terminal that shows the agent. Another machine's is shown through a viewer here. */
  private inPane({ id, host, watched }: Agent): number {
    const { fleet, observer } = this.services;
    const record = fleet.byId(id);
    const tracker = record && observer.trackerOf(record);
    const clients =
      host === "local"
        ? (tracker?.server.clients.filter(({ pane }) => pane === tracker.run.pane?.id) ?? [])
        : observer.servers.own.clients.filter(({ viewer }) => watched && viewer);
    return Math.max(0, ...clients.map(({ activeAt }) => activeAt));
  }

  private async pass(): Promise<void> {
    const { observer, clock, settings } = this.services;
    // A key that draws nothing is not noticed until the server is asked. One that hangs must not hold the notice.
    const attended = observer.servers.all().filter(({ clients }) => clients.length > 0);
    await Promise.race([Promise.all(attended.map((server) => server.refresh())), clock.sleep(1000)]);
    const due: { entry: Entry; row: Agent; why: string }[] = [];
    const now = clock.now();
    for (const entry of this.waiting.values()) {
      const [row, at] = [this.standing(entry), Date.parse(entry.at)];
      const inPane = typeof row === "string" ? 0 : this.inPane(row);
      if (typeof row === "string" || (entry.about?.inView && inPane > at)) {
        this.settle(entry, "dropped", typeof row === "string" ? row : "you saw it in its pane");
        continue;
      }
      const presences: Presence[] = [
        { where: "at a dashboard", at: this.atDashboard() },
        { where: "in its pane", at: inPane },
      ];
      const quietMs = settings.config.notify.hold_seconds * 1000;
      const { until, why } = judge({ at, wasHeld: entry.why !== "" }, presences, quietMs, now);
      if (until === null) due.push({ entry, row, why });
      else {
        this.settle(entry, "held", why);
        this.passIn(until - now);
      }
    }
    if (due.length === 0) return;
    const [words, channels] = [this.wordsOf(due.map(({ row }) => row)), this.channels()];
    for (const [index, said] of words.entries()) {
      const group = words.length < due.length ? due : due.slice(index, index + 1);
      const only = group.length === 1 ? group[0]?.row : undefined;
      const urgent = group.some(({ row }) => row.state === "blocked");
      const message = { ...said, path: only ? pathOf(only) : "/", tag: only?.id ?? "fleet", urgent };
      const [entries, whys] = [group.map(({ entry }) => entry), group.map(({ why }) => why)];
      this.send(entries, whys, message, channels);
    }
  }

  private send(entries: readonly Entry[], whys: readonly string[], message: Message, channels: Channel[]): void {
    // Stored first: after a crash it may not have gone, but it never goes twice.
    for (const [index, entry] of entries.entries()) this.settle(entry, "sending", whys[index] ?? "");
    const isWanted = (): boolean => entries.some((entry) => !entry.about || typeof this.standing(entry) !== "string");
    const results: Sent[] = [];
    const sending = channels.map(async ({ channel, device, send }, index) => {
      for (const pause of [...RETRY_MS, null]) {
        const { mayRetry, ...result } = await send(message).catch((error) => {
          logFault("a push failed", error);
          return { outcome: "failed", message: "see the daemon's log", mayRetry: false } as const;
        });
        results[index] = { channel, device, ...result };
        for (const entry of entries) entry.channels = results.filter(Boolean);
        if (!mayRetry || pause === null) return;
        await this.services.clock.sleep(pause);
        if (!isWanted()) return;
      }
    });
    void Promise.all(sending).then(() => {
      const outcome = (["sent", "failed"] as const).find((one) => results.some((result) => result.outcome === one));
      for (const entry of entries) this.settle(entry, outcome ?? "dropped", outcome ? entry.why : "no channel is on");
    });
  }
}
