// Puts one prompt into one agent, and finds out what became of it. The decisions are in model/typing.ts.
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import { hazard, momentOf } from "../../model/gate.ts";
import { type InputSpec, type Keymap, type SubmitKey, usableKeys } from "../../model/input.ts";
import { boxHolds, boxText, likeness, pastePieces, showsReply } from "../../model/input-box.ts";
import type { Heard } from "../../model/observation/signals.ts";
import { isCommand } from "../../model/prompt.ts";
import {
  type Look,
  NO_WORD,
  type Outcome,
  pasting,
  STEADY_MS,
  sending,
  unconfirmed,
  type Word,
  watchBox,
  watchTurn,
} from "../../model/typing.ts";
import { noteShortage } from "../../system/shortage.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";
import { inboxOf, post } from "./inbox.ts";
import { gateFacts } from "./keymaps.ts";
import { watchFor } from "./keys.ts";
import { noteOpening } from "./returned.ts";

const LOOK_EVERY_MS = 15;
/** The pause before another try, when there was no room for the file that a paste travels in. */
const SHORTAGE_MS = 200;
/** Reports are dated by another process, some to the tick of the file system's clock. */
const DATING_MS = 50;
const MAX_REASON = 1000;

/** One attempt. The caller holds the agent's lane, and has found the gate open. */
export class Typist {
  private readonly command: boolean;
  private readonly turnBefore: number;
  private readonly wasWorking: boolean;
  private readonly begunAt: number;
  private word: Word = NO_WORD;
  private typed = false;

  constructor(
    private readonly core: Core,
    private readonly tracker: Tracker,
    private readonly input: InputSpec,
    private readonly keymap: Keymap,
    private readonly text: string,
  ) {
    this.begunAt = core.clock.now();
    this.command = isCommand(text);
    this.turnBefore = tracker.record.observation.turn;
    this.wasWorking = tracker.record.state === "working";
  }

  /** Null if the pane turned the first byte away, so that nothing has changed. `isRadars`: nobody typed this text. */
  async deliver(isRadars = false): Promise<Outcome | null> {
    const { tracker } = this;
    tracker.onPrompt = (heard) => this.hear(heard);
    if (!this.wasWorking && this.keymap.clear) noteOpening(tracker, this.text);
    try {
      if (await this.handToExtension(isRadars ? "message" : "prompt")) return await this.awaitTurn(false);
      const outcome = (await this.paste()) ?? (await this.awaitTurn(true));
      if (outcome.status === "refused" && outcome.reason === "hook") await this.takeBack();
      return outcome;
    } catch (error) {
      if (!this.typed && codeOf(error) === "pane_gone") return null;
      if (!this.typed && noteShortage(error)) return await sleep(SHORTAGE_MS, null);
      return unconfirmed(
        codeOf(error) ?? "internal",
        `The prompt was being sent when this happened: ${messageOf(error)}`,
      );
    } finally {
      tracker.onPrompt = null;
    }
  }

  private hear({ signal, source, at }: Heard): void {
    const { tracker, word, text } = this;
    if (at < this.begunAt - DATING_MS) return;
    if (signal.type === "turned-away") this.word = { ...word, refusal: signal.reason.slice(0, MAX_REASON) };
    if ((signal.type !== "prompt" && signal.type !== "recorded") || (word.final && word.likeness !== "other")) return;
    const { comparable = (whole: string): string => whole } = this.input;
    const found = signal.text === null ? "same" : likeness(comparable(signal.text), comparable(text));
    if (signal.type === "recorded" && signal.shared && found !== "same") return;
    // Hooks run side by side, so Radar's hears of a prompt that one of the user's may still turn away.
    const final = source !== "hook" || this.command || !tracker.recordsPrompts;
    // Other words in a running turn are an earlier prompt's.
    if (found === "other" && this.wasWorking && word.turn === null) return;
    const first = word.likeness === null || word.likeness === "other" ? found : word.likeness;
    this.word = { ...word, likeness: first, turn: word.turn ?? tracker.record.observation.turn, final };
  }

  private look(): Look {
    const { tracker, command } = this;
    const { record, reading, reportsPrompts, recordsPrompts } = tracker;
    const facts = gateFacts(tracker);
    const keys = usableKeys(this.keymap, momentOf(facts, command));
    return {
      now: this.core.clock.monotonic(),
      draft: reading?.draft ?? reading?.dialog?.draft ?? null,
      blankRows: reading?.blankRows,
      hazard: hazard(facts),
      keys: keys.filter(({ bytes }) => bytes !== null || this.input.inbox === "submit"),
      turn: record.observation.turn,
      inTurn: record.observation.turnStartedAt !== null,
      loading: !!reading?.chore,
      running: record.run !== null,
      slowMs: record.run?.firstTurnAt ? 0 : this.input.firstTurnMs,
      reportsPrompts,
      recordsPrompts,
    };
  }

  /** Returns false, with nothing sent, if there is no extension or it did not take the prompt. */
  private async handToExtension(sort: "message" | "prompt"): Promise<boolean> {
    const { tracker } = this;
    const inbox = this.input.inbox === "text" && tracker.run.hooked && !this.command && inboxOf(this.core, tracker);
    if (!inbox) return false;
    if (await post(inbox, sort, this.text, this.look().slowMs)) return true;
    await tracker.lookNow();
    const { draft, hazard } = this.look();
    if (draft === "" && !hazard) return false;
    throw new Error("its extension did not take it.");
  }

  /** Returns a receipt if no key must follow. */
  private async paste(): Promise<Outcome | null> {
    const { enterPauseMs, forBox } = this.input;
    const limits = this.keymap.pieces ?? this.input.pieces;
    const text = forBox?.(this.text) ?? this.text;
    if (typeof text !== "string") return { status: "refused", ...text, turn: null };
    const insertKey = this.tracker.reading?.insertKey;
    if (insertKey) {
      await this.send([insertKey], false);
      await watchFor(this.tracker, () => !this.tracker.reading?.insertKey);
    }
    const pieces = pastePieces(boxText(text), limits);
    // An agent that drops the first piece must not be sent the rest.
    const opening = pieces.splice(0, pieces.findIndex((piece) => piece.trim() !== "") + 1);
    await this.send(opening, true);
    if (pieces.length > 0) {
      const failure = await this.awaitBox(opening.join(""), 0);
      if (failure) return failure;
      if (limits?.apart) await this.pasteApart(pieces);
      else await this.send(pieces, true);
    }
    return this.awaitBox(text, enterPauseMs);
  }

  /** A box that shows only labels cannot say that one is missing, so this gives up at a dialog. */
  private async pasteApart(pieces: readonly string[]): Promise<void> {
    for (const piece of pieces) {
      const { draft, hazard } = this.look();
      if (hazard?.reason.startsWith("blocked:"))
        throw new RadarError("no_effect", "a dialog came up, and the rest was not pasted.");
      await this.send([piece], true);
      await watchFor(this.tracker, () => ![draft, null].includes(this.look().draft));
    }
  }

  private async awaitBox(text: string, pauseMs: number): Promise<Outcome | null> {
    for (let state = pasting(text, pauseMs, this.core.clock.monotonic(), this.input.lineMs); ; ) {
      await this.core.clock.sleep(LOOK_EVERY_MS);
      await this.tracker.lookNow();
      const [next, verdict] = watchBox(state, this.look());
      if (verdict) return verdict === "landed" ? null : verdict;
      state = next;
    }
  }

  private async awaitTurn(byBox: boolean): Promise<Outcome> {
    const { tracker, text, command, turnBefore, wasWorking } = this;
    const transcript = tracker.reading?.transcript ?? "";
    tracker.lastActiveAt = this.core.clock.now();
    if (this.input.oneAtATime && !command) tracker.sent = { text, at: tracker.lastActiveAt, turn: turnBefore };
    const facts = { text, command, turnBefore, wasWorking, byBox, bearsRepeats: this.input.bearsRepeats };
    for (let state = sending(facts, this.core.clock.monotonic()); ; ) {
      const elapsed = this.core.clock.monotonic() - state.startedAt;
      const enteredAt = this.core.clock.now() - Math.round(elapsed);
      if (state.leftBox && elapsed > STEADY_MS && !tracker.reportsPrompts) this.noteUnseenTurn(transcript, enteredAt);
      if (state.presses > 0) this.noteRefusal(transcript);
      // Nothing may come between this look and its key.
      const [next, step] = watchTurn(state, this.word, this.look());
      state = next;
      // A report can be lost, as on a full disk. With no more time for it to come, the screen has the last word.
      if (step && "status" in step && step.reason === "no-turn" && this.noteUnseenTurn(transcript, enteredAt)) continue;
      if (step && "status" in step) return step;
      if (step) await this.press(step);
      const { word } = this;
      const pause = AbortSignal.timeout(Math.min(LOOK_EVERY_MS + Math.floor(elapsed / 8), 200));
      await this.core.fleet.until(tracker.record, () => this.word !== word, pause);
      if (!this.word.final || this.word === word) await tracker.lookNow();
    }
  }

  private async press({ bytes }: SubmitKey): Promise<void> {
    const inbox = inboxOf(this.core, this.tracker);
    if (bytes !== null) await this.send([bytes], false);
    else if (inbox) await post(inbox, "submit");
  }

  private noteRefusal(before: string): void {
    const transcript = this.tracker.reading?.transcript ?? before;
    const { turn, turnStartedAt } = this.tracker.record.observation;
    const isOver = transcript !== before && turn > this.turnBefore && turnStartedAt === null;
    const refusal = isOver && !this.word.final && this.input.hookRefusal?.(transcript);
    if (refusal) this.word = { ...this.word, refusal };
  }

  /** A turn can begin and end between two looks. Returns whether the screen showed one, which is now counted. */
  private noteUnseenTurn(before: string, enteredAt: number): boolean {
    const { tracker, text } = this;
    const { reading, record } = tracker;
    const { turn, report } = record.observation;
    const unseen = turn === this.turnBefore && !this.wasWorking && !this.command;
    if (!unseen || reading?.activity !== "idle" || !showsReply(before, reading.transcript, text)) return false;
    // Before the reply was drawn, whatever the clock has done since the key.
    const at = Math.min(enteredAt, (tracker.sight?.drawnAt ?? enteredAt) - 1);
    const began = { source: "transcript", at, signal: { type: "working", silentEnd: true } } satisfies Heard;
    // The report of its end may have come, and would outweigh anything dated earlier.
    const end = report?.activity === "idle" && report.at >= at && { ...began, at: report.at };
    tracker.hear(end ? [end, { ...end, signal: { type: "idle" } }] : [began]);
    return record.observation.turn > turn;
  }

  /** Erases a prompt that came back into the box, where it would hold up every later one as a draft. */
  private async takeBack(): Promise<void> {
    const { tracker, keymap } = this;
    const draft = (): string => tracker.reading?.draft ?? "";
    if (!keymap.erase || !(await watchFor(tracker, () => draft() !== "", STEADY_MS))) return;
    for (let before = draft(); boxHolds(before, this.text); before = draft()) {
      // One key erases a row, and the next its line break.
      await this.send([keymap.erase.repeat(2 * before.split("\n").length)], false);
      if (!(await watchFor(tracker, () => draft() !== before, STEADY_MS))) return;
    }
  }

  // Keys go as a paste too: as keys they would reach every pane of a synchronised window.
  private async send(texts: string[], bracketed: boolean): Promise<void> {
    const { server, run } = this.tracker;
    if (run.pane) await server.mux.paste(run.pane, texts, bracketed);
    this.typed = true;
  }
}
