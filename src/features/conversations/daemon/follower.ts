// Follows one agent's conversation, and keeps what its row says of it.

import type { Conversation } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { FeedWatches } from "../../../daemon/observe/feed-watches.ts";
import { homeEnvironment } from "../../../daemon/observe/recipes.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, subagentsOf, workerOf } from "../../../model/agent.ts";
import type { Heard } from "../../../model/observation/signals.ts";
import { taskIn } from "../../../model/prompt.ts";
import { attempt } from "../../../model/values.ts";
import { oneLine } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { Debouncer } from "../../../system/clock.ts";
import type { FileWatches } from "../../../system/watch.ts";
import type { Home } from "../api.ts";
import { homeIn } from "../homes.ts";
import { hintOf, SILENCE_MS } from "../model/hint.ts";
import { type Told, toldAfter, workShown } from "../model/told.ts";
import { MAX_WORDS, NO_WORK, type Work } from "../model/work.ts";
import { readWork } from "./read-work.ts";
import { shownConversation } from "./shown.ts";

/** What is stored, so that an agent that has ended keeps its row. */
export interface Followed {
  agent: string;
  /** Its conversation's id. */
  id: string | null;
  home: Home | null;
  work: Work;
  told?: Told | undefined;
  /** The conversations that it has left, the latest first. */
  earlier?: { id: string; leftAt: number }[];
}

export interface FollowerParts {
  services: Services;
  files: FileWatches;
  isHeldByAnother(record: AgentRecord, id: string): boolean;
  onStored(followed: Followed): void;
  onChange(record: AgentRecord, conversation: Conversation): void;
}

/** Writes to a transcript come in bursts. */
const GATHER_MS = 250;
/** A transcript is made a moment after its first turn begins. These are the waits between looks for it. */
const SEARCH_WAITS_MS = [GATHER_MS, 1000, 3000];
/** A secret that is cut in two is still found in this much. */
const CENSORED_LENGTH = 4000;
const MAX_EARLIER = 50;

export class Follower {
  private conversation: Conversation | null = null;
  private version: string | null = null;
  private reading: Generator<void, Work> | null = null;
  private searches = 0;
  private last = { run: "", session: "", turn: "" };
  private saved: string;
  private readonly later: Debouncer;
  private readonly silence: Debouncer;
  private readonly watches: FeedWatches;

  constructor(
    private readonly record: AgentRecord,
    private followed: Followed,
    private readonly parts: FollowerParts,
  ) {
    this.saved = JSON.stringify(followed);
    this.later = new Debouncer(parts.services.clock, GATHER_MS, () => this.check());
    this.silence = new Debouncer(parts.services.clock, SILENCE_MS, () => this.store({}));
    this.watches = new FeedWatches(parts.files, () => this.later.soon());
  }

  get id(): string | null {
    return this.record.session?.id ?? this.followed.id;
  }

  get earlier(): NonNullable<Followed["earlier"]> {
    return this.followed.earlier ?? [];
  }

  row(): Pick<Agent, "title" | "last_prompt" | "last_answer" | "plan" | "hint"> {
    const { work, told } = this.followed;
    const isWorking = this.record.state === "working";
    const hint = isWorking && hintOf(this.callsOfThisTurn(), this.quietSince(), this.parts.services.clock.now());
    return { ...workShown(work, told), ...(hint && { hint }) };
  }

  private callsOfThisTurn(): NonNullable<Followed["work"]["recent"]> {
    const { newest, recent = [] } = this.followed.work;
    if (recent.length === 0) return recent;
    // Some kinds date their entries to the second, and some not at all.
    const writtenAt = newest?.at ?? this.conversation?.updatedAt() ?? 0;
    const latestAt = writtenAt % 1000 === 0 ? writtenAt + 999 : writtenAt;
    return latestAt >= (this.record.observation.turnStartedAt ?? 0) ? recent : [];
  }

  /** Null unless it works and its transcript is being read. A subagent writes to another. */
  private quietSince(): number | null {
    const { state, since } = this.record;
    const at = this.followed.work.newest?.at;
    return state === "working" && at && this.conversation && subagentsOf(this.record).length === 0
      ? Math.max(since, at)
      : null;
  }

  /** One timer for an agent at work, which new entries leave alone, and none for any other. */
  private awaitSilence(): void {
    const left = (this.quietSince() ?? 0) + SILENCE_MS - this.parts.services.clock.now();
    if (left > 0) this.silence.soon(Math.min(left, SILENCE_MS));
    else if (this.record.state !== "working") this.silence.cancel();
  }

  home(): Home {
    const { record, followed } = this;
    const [kind, recipe] = [kindNamed(record.kind), record.inner ?? record.recipe];
    const pid = workerOf(record.run)?.pid;
    const own = pid === undefined ? null : this.parts.services.observer.processes.environment(pid);
    if (!own?.HOME && followed.home?.kind === kind.name) return followed.home;
    const env = homeEnvironment(recipe, own);
    return homeIn(kind, { ...env, ...kind.transcripts?.homeOf?.({ args: recipe.args, env, cwd: record.cwd }) });
  }

  current(): Conversation | null {
    this.update();
    if (!this.conversation) this.search();
    return this.conversation;
  }

  /** Called at each event of its agent. It reads at once, so that a turn's end and its answer are told together. */
  update(): void {
    const { run, session, kind, state, observation, wasReady } = this.record;
    this.awaitSilence();
    const turn = `${observation.turn} ${state === "working"} ${wasReady}`;
    const [before, now] = [this.last, { run: run?.id ?? "ended", session: `${kind} ${session?.id}`, turn }];
    if (before.run === now.run && before.session === now.session && before.turn === now.turn) return;
    this.last = now;
    const isFresh = run && !session && before.run !== "" && before.run !== now.run;
    if (session ? session.id !== this.followed.id : isFresh) this.turnTo(session?.id ?? null);
    if (run && before.run !== now.run) this.conversation = null;
    this.searches = 0;
    // A turn that wrote nothing here was written to another file.
    if (!this.read() || !session) this.search();
    if (!this.conversation && run) this.later.soon();
    if (!run) this.watches.keep([]);
  }

  hear({ signal, source, at }: Heard): void {
    // It has opened another file, as Codex does to rewind.
    if (signal.type === "session" && source === "transcript" && signal.id === this.conversation?.id) this.search();
    const told = toldAfter(this.followed.told, signal, at, this.shorten);
    if (told !== this.followed.told) this.store({ told });
  }

  /** Its conversation is another from here on. */
  turnTo(id: string | null): void {
    const { told, id: last } = this.followed;
    [this.conversation, this.version, this.reading] = [null, null, null];
    const left = last ? [{ id: last, leftAt: this.parts.services.clock.now() }] : [];
    const earlier = [...left, ...this.earlier].filter((one) => one.id !== id).slice(0, MAX_EARLIER);
    // A first prompt can be told before its conversation is named.
    this.store({ id, earlier, work: NO_WORK, told: last === null && id !== null ? told : undefined });
  }

  close(): void {
    this.later.cancel();
    this.silence.cancel();
    this.watches.keep([]);
    this.reading = null;
  }

  private readonly shorten = (text: string): string =>
    oneLine(
      this.parts.services.fleet.store.censored(this.record.id, taskIn(text.trimStart()).slice(0, CENSORED_LENGTH)),
      MAX_WORDS,
    );

  private check(): void {
    if (this.conversation) return void this.read();
    this.search();
    const wait = SEARCH_WAITS_MS[++this.searches];
    if (!this.conversation && wait) this.later.soon(wait);
  }

  private search(): void {
    const { record, parts } = this;
    const { transcripts } = kindNamed(record.kind);
    if (!transcripts || (!this.id && !record.wasReady)) return;
    const home = this.home();
    const found = attempt(
      () => (record.session ? null : this.shown(home)) ?? (this.id ? transcripts.find(this.id, home.env) : null),
    );
    if (!found) return;
    if (found.id !== this.followed.id) this.turnTo(found.id);
    if (found.path !== this.conversation?.path) this.version = null;
    this.conversation = found;
    this.followed = { ...this.followed, home };
    if (record.run && parts.services.fleet.byId(record.id)) this.watches.keep(found.watched);
    this.read();
  }

  private shown({ env }: Home): Conversation | null {
    const { record, parts } = this;
    const { observer } = parts.services;
    const { transcripts, openFeed } = kindNamed(record.kind);
    const [screen, pid] = [observer.trackerOf(record)?.reading?.transcript, workerOf(record.run)?.pid];
    const willBeNamed = record.run?.hooked || (openFeed && !(record.inner ?? record.recipe).byHand);
    if (!transcripts || willBeNamed || !screen || pid === undefined) return null;
    const agent = { cwd: record.cwd, screen, startedAt: observer.processes.info(pid)?.startedAt ?? Infinity };
    return shownConversation(transcripts.list(env), agent, (id) => parts.isHeldByAnother(record, id));
  }

  /** Returns whether it had changed. */
  private read(): boolean {
    const { conversation } = this;
    const version = attempt(() => conversation?.version());
    if (!conversation || !version || version === this.version) return false;
    if (this.reading) this.later.soon();
    else {
      this.version = version;
      this.reading = readWork(conversation, this.followed.work, this.shorten);
      this.readOn(this.reading, conversation);
    }
    return true;
  }

  private readOn(reading: Generator<void, Work>, conversation: Conversation): void {
    if (this.reading !== reading) return;
    const slice = attempt(() => reading.next());
    if (slice && !slice.done) return void this.parts.services.clock.after(0, () => this.readOn(reading, conversation));
    this.reading = null;
    // The file has gone or been replaced. The row keeps what it had, until the next change.
    if (!slice) return;
    this.store({ work: slice.value });
    if (this.record.run) this.parts.onChange(this.record, conversation);
  }

  private store(change: Partial<Followed>): void {
    this.followed = { ...this.followed, ...change };
    this.awaitSilence();
    // Most steps of a turn change nothing that is shown.
    const json = JSON.stringify([this.followed.id, this.followed.home, this.row()]);
    if (json === this.saved) return;
    this.saved = json;
    this.parts.onStored(this.followed);
    this.parts.services.fleet.refresh(this.record);
  }
}
