import { EventEmitter } from "node:events";
import type { AgentRecord } from "../../model/agent.ts";
import type { Agent, Push, Sections, Server, Snapshot } from "../../protocol/views.ts";
import { type Clock, Debouncer } from "../../system/clock.ts";
import type { Fleet } from "./fleet.ts";

export interface Subscriber {
  /** It has not yet taken what it was last sent. */
  readonly congested: boolean;
  push(json: string): void;
}

/** Turns records into one numbered snapshot, and tells subscribers what changed in it. */
export class Publisher extends EventEmitter<{ changed: [] }> {
  private revision = 0;
  private readonly rows = new Map<string, { agent: Agent; json: string }>();
  private servers: Server[] = [];
  private readonly changed = new Map<string, Agent>();
  private readonly removed = new Set<string>();
  private readonly sending: Debouncer;
  private readonly subscribers = new Set<Subscriber>();
  /** Nothing is held for these. They get a fresh snapshot when they read again. */
  private readonly behind = new Set<Subscriber>();
  private readonly sections: Partial<Sections> = {};
  private readonly sectionTexts = new Map<string, string>();
  private changedSections: Partial<Sections> | undefined;

  constructor(clock: Clock) {
    super();
    this.sending = new Debouncer(clock, 0, () => this.send());
  }

  follow(fleet: Fleet, viewOf: (record: AgentRecord) => Agent): void {
    for (const record of fleet.all()) this.put(viewOf(record));
    fleet.follow(
      (record) => this.put(viewOf(record)),
      ({ id }) => this.remove(id),
    );
  }

  snapshot(): Snapshot {
    this.sending.flush();
    const { revision, servers, sections } = this;
    return { revision, agents: [...this.rows.values()].map((row) => row.agent), servers, sections };
  }

  setSection<Name extends keyof Sections>(name: Name, value: Sections[Name]): void {
    const json = JSON.stringify(value);
    if (this.sectionTexts.get(name) === json) return;
    this.sectionTexts.set(name, json);
    this.sections[name] = value;
    this.changedSections = { ...this.changedSections, [name]: value };
    this.sending.soon();
  }

  setServers(servers: Server[]): void {
    if (JSON.stringify(servers) === JSON.stringify(this.servers)) return;
    this.servers = servers;
    this.sending.soon();
  }

  subscribe(subscriber: Subscriber): void {
    this.sending.flush();
    const { revision, servers, sections } = this;
    // Each row is already text, and a dashboard's first frame waits for this.
    const agents = [...this.rows.values()].map(({ json }) => json).join(",");
    subscriber.push(
      `${JSON.stringify({ type: "snapshot", revision, servers, sections }).slice(0, -1)},"agents":[${agents}]}`,
    );
    this.subscribers.add(subscriber);
  }

  unsubscribe(subscriber: Subscriber): void {
    this.subscribers.delete(subscriber);
    this.behind.delete(subscriber);
  }

  drained(subscriber: Subscriber): void {
    if (this.behind.delete(subscriber)) this.subscribe(subscriber);
  }

  broadcast(push: Push): void {
    if (push.type !== "changes") this.sending.flush();
    if (this.subscribers.size === 0) return;
    const json = JSON.stringify(push);
    for (const subscriber of this.subscribers) {
      if (!subscriber.congested) subscriber.push(json);
      else if (this.subscribers.delete(subscriber)) this.behind.add(subscriber);
    }
  }

  remove(id: string): void {
    this.rows.delete(id);
    this.changed.delete(id);
    this.removed.add(id);
    this.sending.soon();
  }

  put(agent: Agent): void {
    const json = JSON.stringify(agent);
    if (this.rows.get(agent.id)?.json === json) return;
    // Changes are batched, but no state is skipped.
    const unsent = this.changed.get(agent.id);
    if (unsent && unsent.state !== agent.state) this.sending.flush();
    this.rows.set(agent.id, { agent, json });
    this.changed.set(agent.id, agent);
    this.removed.delete(agent.id);
    this.sending.soon();
  }

  private send(): void {
    const { servers, changedSections: sections } = this;
    this.changedSections = undefined;
    const [changed, removed] = [[...this.changed.values()], [...this.removed]];
    this.changed.clear();
    this.removed.clear();
    this.broadcast({ type: "changes", revision: ++this.revision, changed, removed, servers, sections });
    this.emit("changed");
  }
}
