import { stripVTControlCharacters } from "node:util";
import type { Feed, Kind } from "../../agents/kind.ts";
import { kindNamed } from "../../agents/kinds.ts";
import { isId } from "../../agents/transcripts.ts";
import { type AgentProcess, type AgentRecord, latestTime } from "../../model/agent.ts";
import type { AgentChange } from "../../model/changes.ts";
import { UNSEEN_MODE, withMode } from "../../model/modes.ts";
import { foldCalls, type OpenCalls } from "../../model/observation/calls.ts";
import { advance, type Publication } from "../../model/observation/observation.ts";
import { EAGER_PACE_MS, Pacing, SCREEN_PACE_MS } from "../../model/observation/pacing.ts";
import { nextSight, rewoundSight, type Sight } from "../../model/observation/sight.ts";
import { type Heard, isFact, type Signal } from "../../model/observation/signals.ts";
import { readScreen } from "../../model/screen/read.ts";
import { withRequest } from "../../model/screen/request.ts";
import { BLOCKED_TITLE, type ScreenSpec } from "../../model/screen/rules.ts";
import type { DialogReading, ScreenReading } from "../../model/screen/types.ts";
import type { Capture } from "../../mux/multiplexer.ts";
import type { TextKind } from "../../store/agents.ts";
import type { Clock } from "../../system/clock.ts";
import { ClockSetbacks } from "../../system/clock.ts";
import type { ProcessSource } from "../../system/processes/source.ts";
import type { FileWatches } from "../../system/watch.ts";
import type { Fleet } from "../fleet/fleet.ts";
import { logFault } from "../log.ts";
import type { Settings } from "../settings.ts";
import { dialogChange } from "./dialog-ids.ts";
import { FeedWatches } from "./feed-watches.ts";
import { EARLY_MS } from "./pane-sampler.ts";
import type { ServerWatch } from "./server-watch.ts";

export interface TrackerServices {
  fleet: Fleet;
  settings: Settings;
  files: FileWatches;
  clock: Clock;
  onHeard(heard: Heard): void;
  /** Delivers the reports that wait in the spool. */
  takeReports(): void;
}

const TORN_LOOKS = 20;
/** A request this long after a dialog appeared is for another dialog, however alike they look. */
const SAME_DIALOG_MS = 1000;
const CHOICES_MS = 1500;
const UNSEEN_SETBACK_MS = 1000;
const KEPT_LINES = 1000;
const MAX_ANSWER = 1 << 20;

/** What a feature may know of one running agent, and ask of it. */
export type TrackedAgent = Readonly<
  Pick<Tracker, "record" | "run" | "kind" | "server" | "reading" | "sight" | "foreground" | "goneAt" | "readyAt"> &
    Pick<Tracker, "isWatched" | "lookClosely" | "readLastScreen" | "dialog" | "hear" | "publish" | "settleIfSeen">
>;

/** One running agent's witnesses, folded into its record. */
export class Tracker {
  sight: Sight | null = null;
  title = "";
  foreground = true;
  /** When its pane became known, by the monotonic clock. A listing begun before that says nothing of it. */
  placedAt = 0;
  /** When its process was first found gone. From then on only its end is of interest. */
  goneAt: number | null = null;
  /** Its launcher has recorded how it ended, and that is being dealt with. */
  closing = false;
  /** Its launcher saw the server go on for some seconds after it ended. */
  outlived = false;
  /** The agent that ran inside a launched shell has left it. */
  vacated = false;
  /** When it was first ready for input, if this daemon saw that. */
  readyAt = 0;
  /** When its pane last showed a turn begin, or took a prompt from Radar. */
  lastActiveAt: number | null = null;
  /** Radar's last prompt and the turn before it, for a kind whose conversation is found by that. */
  sent: { text: string; at: number; turn: number } | null = null;
  /** Something is about to be typed, so looks tell a draft from a placeholder. */
  wantsStyles = false;
  /** A witness has named its conversation. */
  toldSession = false;
  publication: Publication | null = null;
  onPrompt: ((heard: Heard) => void) | null = null;
  private feed: Feed | null = null;
  /** What the feed holds from before this time has been counted, or belongs to an earlier run. */
  private historyUntil = 0;
  private readonly watches: FeedWatches;
  private lastCapture: { raw: string; spec: ScreenSpec } | null = null;
  private lastShown: (DialogReading & { id: string }) | null = null;
  /** The last reading that was not of a half-drawn frame. */
  private lastWhole: ScreenReading | undefined;
  private calls: OpenCalls = [];
  private answeredAt: number | null = null;
  private looked = false;
  private readonly pacing = new Pacing();
  private listing = "";
  private readonly setbacks: ClockSetbacks;

  constructor(
    readonly record: AgentRecord,
    readonly run: AgentProcess,
    readonly server: ServerWatch,
    private readonly services: TrackerServices,
  ) {
    this.setbacks = new ClockSetbacks(services.clock);
    this.watches = new FeedWatches(services.files, () => this.onFileChange());
    // The clock was set back while no daemon ran, by at least this much.
    const ahead = latestTime(record, run) - this.clock.now();
    if (ahead > 0) this.rewind(ahead + UNSEEN_SETBACK_MS);
  }

  get clock(): Clock {
    return this.services.clock;
  }

  get kind(): Kind {
    return kindNamed(this.record.kind);
  }

  get spec(): ScreenSpec {
    return this.services.settings.screenSpec(this.kind);
  }

  /** What the pane shows, as long as the agent holds it. */
  get reading(): ScreenReading | null {
    return this.foreground && this.goneAt === null ? (this.sight?.reading ?? null) : null;
  }

  get hasFeed(): boolean {
    return this.feed !== null;
  }

  get reportsPrompts(): boolean {
    return this.run.hooked || !!this.feed?.reportsPrompts;
  }

  get recordsPrompts(): boolean {
    return !!(this.feed?.recordsPrompts ?? this.feed?.reportsPrompts);
  }

  /** No turn is running, and none is about to begin with a prompt of Radar's. */
  get turnHasEnded(): boolean {
    const { turn, turnStartedAt } = this.record.observation;
    return turnStartedAt === null && turn !== this.sent?.turn;
  }

  pace(): number {
    const { status, verdict } = this.record.observation;
    const wellReported = status?.activity === "working" && verdict.activity === "working";
    return this.pacing.pace(this.clock.now(), !wellReported && this.spec.rules.length > 0);
  }

  dialog(): (DialogReading & { id: string }) | null {
    const { serial, digest } = this.record.dialog;
    const dialog = this.record.state === "blocked" && this.reading?.dialog;
    return dialog && digest ? { ...dialog, id: `${serial}-${digest}` } : null;
  }

  /** The same for clients, who keep it through a redraw as they keep the state. No key may be sent by this one. */
  shownDialog(): (DialogReading & { id: string }) | null {
    const { state, observation } = this.record;
    const isRedrawn = state === "blocked" && observation.verdict.source === "screen" && this.reading?.activity === null;
    if (!isRedrawn) this.lastShown = this.dialog();
    return this.lastShown;
  }

  /** A prompt or a look that was under way can outlast its process, and then changes nothing. */
  apply(change: AgentChange): void {
    if (this.record.run === this.run) this.services.fleet.apply(this.record, change);
  }

  /** What a registered publisher says of it, or null once none does. */
  publish(publication: Publication | null): void {
    this.publication = publication;
    if (this.goneAt !== null) return;
    if (publication) this.settle();
    else this.settleIfSeen();
  }

  /** Its own files show that it has yet to load its conversation, whatever its screen says. */
  get isLoading(): boolean {
    return !!this.feed?.isLoading?.();
  }

  /** One that was started by hand may have no extension, so its title stands in for the report. */
  private get hasDrawnEarly(): boolean {
    const { kind, run } = this;
    return !!kind.drawsEarly && !run.hooked && (run.launched || !kind.titleMark?.test(this.title));
  }

  setFeed(feed: Feed | null, processStartedAt: number): void {
    this.feed = feed;
    // `ps` gives a start only to the second, in which the last process may have ended a turn.
    this.historyUntil = Math.max(this.run.readUntil, processStartedAt, this.run.launched ? this.run.startedAt : 0);
    this.watches.keep(this.feed?.files() ?? []);
  }

  /** Reads the pane now, whatever the pace. */
  async lookNow(): Promise<void> {
    this.pacing.stopSkimming();
    // An agent that redraws its dialog at each tick of a spinner is often caught half way.
    for (let tries = 0; this.run.pane && tries < TORN_LOOKS; tries++) {
      if (tries > 0) await this.clock.sleep(EAGER_PACE_MS);
      if (this.run.pane) await this.server.look([this.run.pane.id]);
      const { activity, source } = this.record.observation.verdict;
      if (this.reading?.activity !== null || activity !== "blocked" || source !== "screen") return;
    }
  }

  /** The same, telling a draft from a placeholder. */
  lookClosely(): Promise<void> {
    this.wantsStyles = true;
    return this.lookNow();
  }

  lookSoon(at = this.clock.now()): void {
    this.pacing.ask(at);
    if (this.run.pane) this.server.want(this.run.pane.id, at);
  }

  repeats(processes: ProcessSource): boolean {
    const { worker } = this.run;
    const written = () => (worker && processes.written?.(worker.pid)) ?? null;
    return this.pacing.repeats(this.clock.now() + EARLY_MS, this.pace(), this.sight, written);
  }

  /** Takes in a look only if it shows a turn going on as before, which is what most looks show. */
  skim(capture: Capture): boolean {
    this.followClock();
    const { spec, sight, lastCapture } = this;
    const now = this.clock.now();
    const maySkim = this.pacing.maySkim(now + EARLY_MS);
    if (!maySkim || sight?.reading.activity !== "working" || capture.raw === lastCapture?.raw) return false;
    const reading = readScreen(spec, capture.screen());
    const shown = ["activity", "detail", "background", "model", "mode", "draft"] as const;
    if (shown.some((key) => reading[key] !== sight.reading[key])) return false;
    this.lastCapture = { raw: capture.raw, spec };
    this.sight = nextSight(sight, reading, true, now);
    return true;
  }

  /** Takes in a look at the pane, or the lack of one, and returns whether the screen had changed. */
  update(capture: Capture | null): boolean {
    this.pacing.lookedInFull(this.clock.now() + EARLY_MS);
    const redrawn = this.see(capture);
    this.looked = true;
    this.readFeed();
    this.settle();
    return redrawn;
  }

  /** Until the first look, a stored state is better than one made without the screen. */
  settleIfSeen(): void {
    if (this.looked) this.settle();
    else this.lookSoon();
  }

  /** Its pane's names may have changed, or a person may have turned to it. */
  relisted(): void {
    const { observation, workspace, tab } = this.record;
    const pane = this.server.paneAt(this.run.pane);
    const listing = [workspace, tab, pane?.workspaces[0].id, pane?.tab, pane?.inputOff].join("\0");
    if (observation.unseen && this.isWatched()) this.settleIfSeen();
    else if (listing !== this.listing) this.services.fleet.refresh(this.record);
    this.listing = listing;
  }

  /** Reads what an agent just found has done so far. Turns that ended before Radar was there are not news. */
  catchUp(): void {
    this.hear([]);
    this.apply({ type: "seen" });
    this.lookSoon();
  }

  /** After a gap in the spool, what hooks and extensions last said may be long out of date. */
  forgetReports(): void {
    if (!this.run.hooked) return;
    this.apply({ type: "reports-lost", keepsStatus: !!this.kind.openFeed });
    this.lookSoon();
  }

  /** Stores the pane's last output, or failing that the last screen seen. */
  async readLastScreen(): Promise<void> {
    const text =
      this.run.pane && (await this.server.mux.read(this.run.pane, "recent-unwrapped", KEPT_LINES).catch(() => null));
    this.saveScreen(text ?? undefined);
  }

  saveScreen(text = this.lastCapture?.raw.replace(/^.*\n/, "") ?? null): void {
    // An agent that is put to sleep keeps the screen that it rested on.
    if (text === null || (this.record.sleep && this.record.sleep.stage !== "waking")) return;
    this.saveText("screen", stripVTControlCharacters(text).trimEnd());
  }

  /** With the disk full the text is lost, and the agent is still followed. */
  private saveText(kind: TextKind, text: string): boolean {
    try {
      this.services.fleet.store.saveText(this.record.id, kind, text);
      return true;
    } catch (error) {
      logFault("store write failed", error);
      return false;
    }
  }

  /** Moves its times back if the clock has been set back. It must come before any of them is compared or set. */
  followClock(): void {
    const ms = this.setbacks.take();
    if (ms > 0) this.rewind(ms);
  }

  private rewind(ms: number): void {
    this.apply({ type: "clock-set-back", ms });
    this.sight &&= rewoundSight(this.sight, ms);
    this.pacing.rewind(ms);
    this.readyAt -= ms;
    this.goneAt &&= this.goneAt - ms;
    this.lastActiveAt &&= this.lastActiveAt - ms;
    this.sent &&= { ...this.sent, at: this.sent.at - ms };
    // It holds times of its own. The next look opens another.
    this.setFeed(null, 0);
    this.lookSoon();
  }

  private see(capture: Capture | null): boolean {
    const { spec, sight, lastCapture } = this;
    const redrawn = capture?.raw !== lastCapture?.raw;
    this.lastCapture = capture && { raw: capture.raw, spec };
    const known = !redrawn && lastCapture?.spec === spec ? sight?.reading : undefined;
    const reading = capture && (known ?? withRequest(readScreen(spec, capture.screen()), this.calls));
    if (capture && !known) this.title = capture.screen().title.trim();
    const now = this.clock.now();
    this.sight = reading && nextSight(sight, reading, redrawn, now);
    if (reading?.activity === "working" && sight?.reading.activity === "idle") {
      this.lastActiveAt = now;
      if (this.turnHasEnded) this.sent = null;
    }
    const dialog = reading && !known && !this.awaitsChoices(now) && dialogChange(this.record, reading, this.lastWhole);
    if (reading?.activity) this.lastWhole = reading;
    if (dialog) this.apply(dialog);
    const { model, observation, modes = this.run.launched ? [] : [UNSEEN_MODE] } = this.record;
    if (reading?.mode && reading.mode !== modes.at(-1))
      this.apply({ type: "modes", modes: withMode(modes, reading.mode) });
    const isBestWitness = model === null || (!observation.status && !this.feed?.reportsPrompts);
    if (reading?.model && reading.model !== model && isBestWitness) this.apply({ type: "model", model: reading.model });
    return redrawn;
  }

  /** A new request can be drawn a frame before its choices scroll into sight. It gets its id with those. */
  private awaitsChoices(now: number): boolean {
    const { reading, since = 0 } = this.sight ?? {};
    const asks = reading?.reason === "permission" || reading?.rule === BLOCKED_TITLE;
    const isBare = asks && reading?.dialog?.choices.length === 0;
    if (!isBare || this.record.dialog.digest !== null || now >= since + CHOICES_MS) return false;
    this.lastCapture = null;
    this.lookSoon(Math.min(now + SCREEN_PACE_MS, since + CHOICES_MS));
    return true;
  }

  /** Folds in these reports and whatever the agent's own files have to add, in the order in which they were made. */
  hear(reports: readonly Heard[]): void {
    if (this.record.run !== this.run) return;
    this.followClock();
    const now = this.clock.now();
    const polled = this.feed?.poll(now) ?? [];
    // What is dated ahead was written before the clock was set back, and may have been counted. Its last word stands.
    const ahead = polled.filter(({ signal, at }) => !isFact(signal) && at > now + UNSEEN_SETBACK_MS).slice(0, -1);
    // An old answer that is read again would pass for that of the latest turn.
    const holds = ({ signal }: Heard): boolean =>
      isFact(signal) && (signal.type !== "answer" || this.record.answeredTurn === null);
    const fed = polled.filter((one) => holds(one) || (one.at > this.historyUntil && !ahead.includes(one)));
    this.watches.keep(this.feed?.files() ?? []);
    for (const heard of [...fed, ...reports].sort((a, b) => a.at - b.at)) {
      const at = Math.min(heard.at, now);
      // One by one, since each is stored as it is folded, and a crash must not skip those that follow.
      if (at > this.run.readUntil && !isFact(heard.signal) && !reports.includes(heard))
        this.apply({ type: "process", readUntil: at });
      this.fold({ ...heard, at });
      this.services.onHeard(heard);
    }
  }

  /** Brings the record up to `now`. */
  settle(now = this.clock.now()): void {
    const { record, sight, foreground, publication } = this;
    if (record.run !== this.run) return;
    const before = record.observation;
    const drewAt = this.server.paneAt(this.run.pane)?.activityAt;
    const loading = before.startingUntil !== null && (this.hasDrawnEarly || this.isLoading);
    const [observation, recheckAt] = advance(before, {
      sight,
      foreground,
      loading,
      firstBoxMs: this.kind.firstBoxMs,
      worksOffscreen: this.kind.worksOffscreen,
      drewAt,
      publication,
      watched: this.isWatched(),
      now,
    });
    const { verdict, startingUntil } = observation;
    const isReady = startingUntil === null && (verdict.activity === "idle" || verdict.activity === "working");
    if (isReady && (!record.wasReady || before.startingUntil !== null)) this.readyAt = now;
    if (recheckAt !== null) this.lookSoon(recheckAt);
    const problem = this.server.status === "unavailable" && verdict.activity === null ? this.server.problem : undefined;
    this.apply({ type: "settled", observation, derived: publication?.derived, problem, now });
    const steady = record.state === "working" && recheckAt === null && observation.report?.activity !== "idle";
    if (steady) this.pacing.allowSkimming(now, sight?.since ?? now);
    else this.pacing.stopSkimming();
  }

  isWatched(): boolean {
    return this.run.pane !== null && this.server.isWatched(this.run.pane.id);
  }

  close(): void {
    this.setFeed(null, 0);
  }

  private fold(heard: Heard): void {
    const { record } = this;
    const { signal, at } = heard;
    if (signal.type === "unchanged") return;
    if (signal.type === "recorded" || signal.type === "turned-away") return void this.onPrompt?.(heard);
    this.calls = foldCalls(this.calls, heard);
    // The dialog on show is read again, with the call that it may be about.
    if (signal.type === "call" && signal.call && this.sight?.reading.dialog) {
      this.lastCapture = null;
      this.lookSoon();
    }
    if (signal.type === "quit") this.apply({ type: "quitting", quitting: true });
    if (isFact(signal) || signal.type === "quit") {
      this.learn(signal, at);
      return;
    }
    if (
      signal.type === "blocked" &&
      heard.source !== "transcript" &&
      record.dialog.digest &&
      at > (this.sight?.since ?? at) + SAME_DIALOG_MS
    ) {
      this.apply({ type: "dialog", digest: null, followsAnother: true });
      this.lastCapture = null;
    }
    this.apply({ type: "heard", heard, watched: this.isWatched() });
    // A turn that was never seen to start is counted only now, just after its answer.
    if (signal.type === "idle" && at === this.answeredAt) this.apply({ type: "answered", kept: true });
    // The screen is about to follow, and has the last word on dialogs.
    if (signal.type !== "working" || record.state !== "working") {
      this.pacing.hurry(this.clock.now());
      this.lookSoon();
    }
    this.settle(at);
    if (signal.type === "prompt") this.onPrompt?.(heard);
  }

  private learn(signal: Signal, at: number): void {
    const { record } = this;
    if (signal.type === "model") this.apply({ type: "model", model: signal.model.slice(0, 200) });
    this.toldSession ||= signal.type === "session";
    // It goes on a command line one day.
    if (signal.type === "session" && signal.id !== record.session?.id && isId(signal.id)) {
      this.apply({ type: "session", session: { id: signal.id, used: false } });
    }
    if (signal.type !== "answer") return;
    const kept = this.saveText("answer", signal.text.slice(0, MAX_ANSWER));
    this.apply({ type: "answered", kept });
    if (kept) this.answeredAt = at;
  }

  private onFileChange(): void {
    if (this.goneAt !== null) return;
    this.readFeed();
    this.settleIfSeen();
  }

  /** Hooks come first: heard after the files had told of the whole turn, they would count it again. */
  private readFeed(): void {
    if (this.feed && this.run.hooked) this.services.takeReports();
    this.hear([]);
  }
}
