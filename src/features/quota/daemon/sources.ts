// Reads the figures that agents leave: in the status folder, and in their transcripts.
import { type FSWatcher, rmSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { knownKind } from "../../../agents/kinds.ts";
import { type QuotaReader, STATUS_FOLDER } from "../../../agents/quota.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { attempt, parseJson } from "../../../model/values.ts";
import { Debouncer } from "../../../system/clock.ts";
import { isDirectory, listFolder, readText } from "../../../system/files.ts";
import type { Env } from "../../../system/paths.ts";
import { tryWatch } from "../../../system/watch.ts";
import { CONVERSATIONS, type ConversationService } from "../../conversations/api.ts";
import { USAGE } from "../../usage/api.ts";
import type { Book } from "./book.ts";

const STATUS_FILE = /^([\w-]+)\.(\w+)$/;
const MAX_STATUS_BYTES = 1 << 20;
const GATHER_MS = 50;
const TRANSCRIPT_PACE_MS = 250;
/** Longer than the longest window that an agent is known to report. */
const KEPT_MS = 32 * 86_400_000;
const STATUS_KEPT_MS = 7 * 86_400_000;
/** File times are coarser than the clock. */
const OVERLAP_MS = 2000;
/** The conversations whose last status is remembered. */
const MAX_REMEMBERED = 100;

const readerOf = async (kind: string): Promise<QuotaReader | undefined> =>
  (await knownKind(kind)?.quota?.load())?.reader;
const homeOf = (kind: string, env: Env): string => knownKind(kind)?.quota?.home(env) ?? "";
const fault = (error: unknown): void => logFault("a quota could not be read", error);

export class Sources {
  private readonly folder: string;
  private readonly conversations: ConversationService;
  private readonly changedFiles = new Set<string>();
  private readonly changedTranscripts = new Map<AgentRecord, string>();
  private readonly reading: Debouncer;
  private readonly lastStatus = new Map<string, unknown>();
  private readonly scannedAt = new Map<string, number>();
  /** The conversation of each agent when it was last looked at. */
  private readonly sessions = new WeakMap<AgentRecord, string>();
  private watcher: FSWatcher | null = null;

  constructor(
    private readonly services: Services,
    private readonly book: Book,
  ) {
    this.folder = join(services.paths.stateDir, STATUS_FOLDER);
    this.conversations = services.use(CONVERSATIONS);
    this.reading = new Debouncer(services.clock, GATHER_MS, () => void this.readChanged());
    this.conversations.onChange((record, { path }) => {
      if (!knownKind(record.kind)?.quota) return;
      this.changedTranscripts.set(record, path);
      // The system may have had no watch to give.
      if (!this.watcher) this.changedFiles.add(`${record.session?.id}.${record.kind}`);
      this.reading.soon(TRANSCRIPT_PACE_MS);
    });
    // A status can be written before Radar knows whose conversation it is.
    services.fleet.follow((record) => {
      const id = record.run && record.session?.id;
      if (!id || this.sessions.get(record) === id) return;
      this.sessions.set(record, id);
      if (knownKind(record.kind)?.quota) this.noteFile(`${id}.${record.kind}`);
    });
  }

  start(): void {
    this.watcher = tryWatch(this.folder, (name) => this.noteFile(name ?? ""));
    this.noteAllFiles();
  }

  close(): void {
    this.watcher?.close();
    this.reading.cancel();
  }

  /** Reads all that has been written, by agents that Radar does not follow too. */
  async catchUp(caller?: Env): Promise<void> {
    this.noteAllFiles();
    await this.readChanged();
    for (const { kind, env } of this.conversations.homes(caller)) await this.scan(kind, env).catch(fault);
  }

  private async scan(kind: string, env: Env): Promise<void> {
    if (!isDirectory(homeOf(kind, env))) return;
    const saved = (await readerOf(kind))?.saved;
    if (!saved) return;
    const [home, now] = [homeOf(kind, env), Date.now()];
    const last = this.scannedAt.get(home) ?? Number.POSITIVE_INFINITY;
    const paths = await saved.newest(env, last <= now ? last - OVERLAP_MS : now - KEPT_MS);
    // The newest first, so that a figure that it outdates gives no notice.
    const readings = paths.flatMap((path) => saved.inFile(path)).sort((a, b) => b.at - a.at);
    for (const reading of readings) this.book.hear(kind, home, reading);
    this.scannedAt.set(home, now);
  }

  private noteFile(name: string): void {
    if (!STATUS_FILE.test(name)) return;
    this.changedFiles.add(name);
    this.reading.soon();
  }

  private noteAllFiles(): void {
    for (const name of listFolder(this.folder)) this.noteFile(name);
  }

  async readChanged(): Promise<void> {
    const timeOf = (name: string): number => attempt(() => statSync(join(this.folder, name)).mtimeMs) ?? 0;
    const files = [...this.changedFiles].map((name) => ({ name, at: Math.round(timeOf(name)) }));
    const transcripts = [...this.changedTranscripts];
    this.changedFiles.clear();
    this.changedTranscripts.clear();
    for (const { name, at } of files.sort((a, b) => b.at - a.at))
      if (at > 0) await this.readStatus(name, at).catch(fault);
    for (const [record, path] of transcripts) await this.readTranscript(record, path).catch(fault);
  }

  private async readTranscript(record: AgentRecord, path: string): Promise<void> {
    const saved = (await readerOf(record.kind))?.saved;
    if (!saved) return;
    const home = homeOf(record.kind, this.conversations.homeOf(record).env);
    for (const reading of saved.inFile(path)) this.book.hear(record.kind, home, reading);
  }

  private async readStatus(name: string, writtenAt: number): Promise<void> {
    const [, session = "", kind = ""] = STATUS_FILE.exec(name) ?? [];
    const [path, holder] = [join(this.folder, name), this.conversations.holderOf(kind, session)];
    if (!holder?.run && Date.now() - writtenAt > STATUS_KEPT_MS) return rmSync(path, { force: true });
    const reader = await readerOf(kind);
    const [home = "", json = ""] = attempt(() => readText(path, MAX_STATUS_BYTES))?.split("\n") ?? [];
    // One that is half written changes again at once.
    const status = parseJson(json);
    if (!reader?.inStatus || !status) return;
    const reading = reader.inStatus(status, writtenAt, this.lastStatus.get(name));
    this.lastStatus.delete(name);
    this.lastStatus.set(name, status);
    const [oldest = ""] = this.lastStatus.keys();
    if (this.lastStatus.size > MAX_REMEMBERED) this.lastStatus.delete(oldest);
    if (isAbsolute(home)) this.book.hear(kind, home, reading);
    // What an earlier process left says nothing of this one's cost.
    const isOwn = holder?.run && (!holder.run.launched || writtenAt >= holder.run.startedAt);
    if (isOwn) this.services.use(USAGE).reportStatus(holder, status);
  }
}
