// Workers on other machines. Each one's host keeps its notices under a key until this daemon says that it has stored them,
// so a gap or a crash at either end loses none and repeats none.

import { randomUUID } from "node:crypto";
import type { Call } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import type { Params, Results } from "../../../protocol/methods.ts";
import { Collection } from "../../../store/collection.ts";
import type { HostsService } from "../../hosts/api.ts";
import { afterwards, type Notice } from "../model/notices.ts";
import type { Report } from "../protocol.ts";
import type { Mail } from "./mail.ts";

export interface RemoteWorker {
  /** The id of the spawn. */
  request: string;
  host: string;
  /** What its host knows its parent by. */
  key: string;
  /** The key of its parent here, which a hand-off changes. */
  parent: string;
  depth: number;
  askedAt: number;
  /** As its host last told of it. Null until it has. */
  seen: Report["worker"];
  /** The latest of its host's notices that are stored here. */
  taken: string[];
}

const METHOD = "radar.workers.report";
/** A host keeps four for a worker, so this outlasts any reply that is still on its way. */
const KEPT_IDS = 12;
/** A spawn whose outcome is unknown keeps its place this long. Setting up a worktree can be slow. */
const UNSEEN_MS = 3600_000;
const RETRY_MS = 5000;
const AT_ONCE_MS = 3000;

export class RemoteWorkers {
  private readonly stored: Collection<RemoteWorker>;
  private readonly workers = new Map<string, RemoteWorker>();
  /** The request that each host holds until it has news, and what it was asked about. */
  private readonly listening = new Map<string, { about: string; over: AbortController }>();
  /** The hosts are not known before. */
  private started = false;
  private readonly showAnew: (id: string) => void;

  constructor(
    private readonly services: Services,
    private readonly hosts: HostsService,
    private readonly mail: Mail,
  ) {
    this.stored = new Collection(services.db, "remote-workers");
    for (const worker of this.stored.all()) {
      this.workers.set(worker.request, worker);
      // A crash may have come between storing a notice and noting that.
      for (const { origin, worker: id } of mail.noticesFor(worker.parent))
        if (origin && id === worker.seen?.id && !worker.taken.includes(origin)) worker.taken.push(origin);
    }
    this.showAnew = hosts.amendRows((row) => {
      const worker = row.lineage && this.all().find(({ seen }) => seen?.id === row.id);
      const parent = worker && services.fleet.byId(worker.parent);
      return parent && row.lineage
        ? { ...row, parent: parent.id, lineage: { ...row.lineage, parent: parent.name } }
        : row;
    });
    hosts.onSections((host, sections) => {
      if (!sections) for (const worker of this.on(host)) this.drop(worker);
    });
  }

  all(): RemoteWorker[] {
    return [...this.workers.values()];
  }

  of(parent: string): RemoteWorker[] {
    return this.workers.size === 0 ? [] : this.all().filter((worker) => worker.parent === parent);
  }

  /** The one of `parent`'s that has this name or id. */
  find(parent: string, name: string): RemoteWorker | undefined {
    const id = this.hosts.row(name)?.id ?? name;
    return this.of(parent).find(({ seen }) => seen?.id === id);
  }

  byRequest(request: string): RemoteWorker | undefined {
    return this.workers.get(request);
  }

  /** Whether it counts against the limits. One on a host that is out of touch is as last seen. */
  isRunning({ seen, askedAt }: RemoteWorker): boolean {
    return seen ? seen.running : this.services.clock.now() < askedAt + UNSEEN_MS;
  }

  /** Stored before its host is asked, so that a worker whose spawn was never answered is still found. */
  expect(spawn: Pick<RemoteWorker, "request" | "host" | "parent" | "depth">): RemoteWorker {
    const worker = { ...spawn, key: randomUUID(), askedAt: this.services.clock.now(), seen: null, taken: [] };
    this.stored.putDurably(worker.request, worker);
    this.workers.set(worker.request, worker);
    this.listen(worker.host);
    return worker;
  }

  drop(worker: RemoteWorker): void {
    this.workers.delete(worker.request);
    this.stored.remove(worker.request);
    // Nothing else ever empties the box of an editor that has gone.
    if (!this.services.fleet.byId(worker.parent))
      this.mail.edit(worker.parent, (notices) => notices.filter((notice) => notice.worker !== worker.seen?.id));
    this.mail.changed(worker.parent);
    this.listen(worker.host);
  }

  pass(from: string, to: string): void {
    for (const worker of this.of(from)) this.stored.put(worker.request, Object.assign(worker, { parent: to }));
  }

  start(): void {
    this.started = true;
    for (const { host } of this.all()) this.listen(host);
  }

  /** Its workers' rows name it, and their hosts are told whether it is there to take their results. */
  parentChanged(parent: string): void {
    for (const { host, seen } of this.of(parent)) {
      this.listen(host);
      if (seen) this.showAnew(seen.id);
    }
  }

  /** Takes all that its host has of it now. False if the host did not answer. */
  async catchUp(worker: RemoteWorker): Promise<boolean> {
    const asked = { workers: [this.question(worker)], at_once: true };
    const answer = await this.ask(worker.host, asked, AbortSignal.timeout(AT_ONCE_MS)).catch(() => null);
    if (answer) this.take(answer.reports);
    // Afresh, since this answer may be older than the last that was heard.
    this.listen(worker.host, true);
    return answer !== null;
  }

  private on(host: string): RemoteWorker[] {
    return this.all().filter((worker) => worker.host === host);
  }

  private question({ key, taken, parent }: RemoteWorker): Params<typeof METHOD>["workers"][number] {
    const record = this.services.fleet.byId(parent);
    return { key, taken, heard: !!record && this.mail.takesPrompts(record) };
  }

  private async ask(
    host: string,
    params: Params<typeof METHOD>,
    closed: AbortSignal,
  ): Promise<Results[typeof METHOD] | null> {
    const how = { declared: this.services.methods[METHOD], connection: { closed }, principal: asRadar(null) };
    const call: Call = { id: randomUUID(), method: METHOD, params, ...how };
    const answer = (await this.hosts.forwardWait(host, call)) as Results[typeof METHOD] | null;
    if (answer && !Array.isArray(answer.reports)) throw new RadarError("radar_mismatched", `${host} sent no reports.`);
    return answer;
  }

  private listen(host: string, afresh = false): void {
    if (!this.started) return;
    const workers = this.on(host);
    const about = JSON.stringify(workers.map((worker) => [worker.key, this.question(worker).heard]));
    const old = this.listening.get(host);
    if (old?.about === about && !afresh) return;
    old?.over.abort();
    this.listening.delete(host);
    if (workers.length === 0) return;
    const over = new AbortController();
    this.listening.set(host, { about, over });
    void this.follow(host, over.signal);
  }

  private async follow(host: string, signal: AbortSignal): Promise<void> {
    let version: string | undefined;
    let lastFault: string | undefined;
    while (!signal.aborted) {
      try {
        const answer = await this.ask(
          host,
          { workers: this.on(host).map((one) => this.question(one)), version },
          signal,
        );
        if (!answer || signal.aborted) continue;
        this.take(answer.reports);
        version = answer.version;
      } catch (error) {
        const code = codeOf(error) ?? "internal";
        if (!signal.aborted && code !== lastFault) logFault("a host's workers could not be followed", error);
        lastFault = code;
        for (const worker of this.on(host)) if (!worker.seen && !this.isRunning(worker)) this.drop(worker);
        await this.services.clock.sleep(RETRY_MS);
      }
    }
  }

  private take(reports: readonly Report[]): void {
    for (const { key, worker: seen, notices: sent } of reports) {
      const worker = this.all().find((one) => one.key === key);
      if (!worker) continue;
      const fresh = sent.filter(({ origin }) => !worker.taken.includes(origin));
      if (!seen && sent.length === 0) {
        if (worker.seen || !this.isRunning(worker)) this.drop(worker);
        continue;
      }
      if (fresh.length === 0 && JSON.stringify(seen) === JSON.stringify(worker.seen)) continue;
      const at = this.services.clock.now();
      const isPast = ({ worker: id, about, key: event }: Notice): boolean =>
        id === seen?.id && `${about} ${event}` !== seen.event;
      // Who it is goes first, since that is how its notices are recognised after a crash.
      if (seen) this.stored.put(worker.request, Object.assign(worker, { seen }));
      this.mail.edit(worker.parent, (notices) => [
        ...notices.flatMap((notice) => (isPast(notice) ? afterwards(notice) : notice)),
        ...fresh.map((notice) => ({ ...notice, at })),
      ]);
      if (fresh.length === 0) continue;
      worker.taken = [...worker.taken, ...fresh.map(({ origin }) => origin)].slice(-KEPT_IDS);
      // The next question has the host forget them.
      this.stored.putDurably(worker.request, worker);
    }
  }
}
