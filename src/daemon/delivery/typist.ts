// Puts one prompt into one agent, and finds out what became of it.
import { existsSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../model/errors.ts";
import { type GateFacts, hazard } from "../../model/gate.ts";
import {
  boxHolds,
  boxLostStart,
  boxShowsEnd,
  boxText,
  isCommand,
  pastePieces,
  reportsPrompt,
  showsReply,
} from "../../model/prompt.ts";
import type { Delivery } from "../../protocol/views.ts";
import { noteShortage } from "../../system/shortage.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";

export type Receipt = Pick<Delivery, "status" | "reason" | "message" | "turn">;

const LOOK_EVERY_MS = 15;
/** How long a paste has to show in the input box, and a turn to start after Enter. Both grow with the prompt. */
const PASTE_MS = 2000;
const TURN_MS = 5000;
const MS_PER_KB = 100;
/** A box that has not changed for this long has taken all that it is going to. */
const STEADY_MS = 600;
/** The first wait before Enter is repeated. Each next one is twice as long. */
const REPEAT_ENTER_MS = 400;
const LOADING_MS = 30_000;
/** Some agents report a prompt that joins a running turn only when they get to it. */
const REPORT_MS = 1500;
const CLAIM_MS = 2000;
/** The pause before another try, when there was no room for the file that a paste travels in. */
const SHORTAGE_MS = 200;

export function gateFacts(tracker: Tracker): GateFacts {
  const { record, reading, kind, server, run } = tracker;
  return { record, reading, takesPrompts: kind.input !== undefined, inputOff: server.paneAt(run.pane)?.inputOff };
}

function unconfirmed(reason: string, message: string): Receipt {
  return {
    status: "unconfirmed",
    reason,
    message: `${message} Radar will not paste it again; look at the agent before you resend it.`,
    turn: null,
  };
}

/** One attempt. The caller holds the agent's lane, and has found the gate open. */
export class Typist {
  private readonly core: Core;
  private readonly tracker: Tracker;
  private readonly text: string;
  private readonly turnBefore: number;
  private readonly wasWorking: boolean;
  private readonly allowanceMs: number;
  private acceptedIn: number | null = null;
  /** The agent reported a prompt, but had rewritten it. */
  private reportedOtherWords = false;
  private reportedPart = false;
  private typed = false;

  constructor(core: Core, tracker: Tracker, text: string) {
    this.core = core;
    this.tracker = tracker;
    this.text = text;
    this.turnBefore = tracker.record.observation.turn;
    this.wasWorking = tracker.record.state === "working";
    this.allowanceMs = (text.length / 1024) * MS_PER_KB;
  }

  /** Null if the pane turned the first byte away, so that nothing has changed. `isRadars`: nobody typed this text. */
  async deliver(isRadars = false): Promise<Receipt | null> {
    const { tracker } = this;
    tracker.onPrompt = (reported) => {
      if (reported === null || reportsPrompt(reported, this.text)) this.acceptedIn ??= tracker.record.observation.turn;
      else if (reportsPrompt(this.text, reported)) this.reportedPart = true;
      else this.reportedOtherWords = true;
    };
    try {
      if (await this.handToExtension(isRadars ? "message" : "prompt")) return await this.awaitTurn(false);
      return (await this.paste()) ?? (await this.awaitTurn(true));
    } catch (error) {
      if (!this.typed && codeOf(error) === "pane_gone") return null;
      if (!this.typed && noteShortage(error)) return await sleep(SHORTAGE_MS, null);
      return unconfirmed(
        codeOf(error) ?? "internal",
        `The prompt was going in when this happened: ${messageOf(error)}`,
      );
    } finally {
      tracker.onPrompt = null;
    }
  }

  /** Returns false, with nothing sent, if there is no extension or it did not take the prompt. */
  private async handToExtension(sort: "message" | "prompt"): Promise<boolean> {
    const { kind, run } = this.tracker;
    const inbox = join(this.core.paths.inbox, String(run.worker?.pid));
    if (!kind.input?.inbox || !run.hooked || isCommand(this.text) || !existsSync(inbox)) return false;
    const file = join(inbox, `${Date.now()}.${sort}`);
    writeFileSync(`${file}.draft`, this.text, { mode: 0o600 });
    renameSync(`${file}.draft`, file);
    for (const deadline = performance.now() + CLAIM_MS; existsSync(file) && performance.now() < deadline; )
      await sleep(2);
    try {
      unlinkSync(file);
    } catch {
      return true;
    }
    await this.tracker.lookNow();
    if (this.tracker.reading?.draft === "" && !hazard(gateFacts(this.tracker))) return false;
    throw new Error("its extension did not take it.");
  }

  /** Returns a receipt if Enter must not follow. */
  private async paste(): Promise<Receipt | null> {
    const { enterPauseMs = 0, pieces: limits, forBox } = this.tracker.kind.input ?? {};
    const text = forBox?.(this.text) ?? this.text;
    if (typeof text !== "string") return { status: "refused", ...text, turn: null };
    const pieces = pastePieces(boxText(text), limits);
    // An agent that drops the first piece must not be sent the rest.
    const opening = pieces.splice(0, pieces.findIndex((piece) => piece.trim() !== "") + 1);
    await this.send(opening, true);
    if (pieces.length > 0) {
      const failure = await this.awaitBox(opening.join(""), 0);
      if (failure) return failure;
      if (!this.tracker.reading?.draft)
        return unconfirmed(
          "dropped",
          "The start of the prompt never showed in the input box, so the rest was not sent.",
        );
      await this.send(pieces, true);
    }
    return this.awaitBox(text, enterPauseMs);
  }

  /** Waits until the input box shows this text and has for `pauseMs`, or stays empty. */
  private async awaitBox(text: string, pauseMs: number): Promise<Receipt | null> {
    const { tracker } = this;
    const pastedAt = performance.now();
    let seen = { draft: tracker.reading?.draft, at: pastedAt };
    let landedAt: number | null = null;
    for (;;) {
      await sleep(LOOK_EVERY_MS);
      await tracker.lookNow();
      const draft = tracker.reading?.draft;
      const now = performance.now();
      const overdue = now > pastedAt + PASTE_MS + this.allowanceMs;
      const unchanged = draft === seen.draft;
      if (!unchanged) seen = { draft, at: now };
      const unsafe = hazard(gateFacts(tracker));
      // A screen in the middle of a redraw cannot be read for a moment.
      if (unsafe && (unsafe.reason !== "unknown" || overdue))
        return unconfirmed(unsafe.reason, `The prompt was pasted, but not sent: ${unsafe.message}`);
      if (unsafe || typeof draft !== "string") {
        if (overdue)
          return unconfirmed(
            "no-input-box",
            "The prompt was pasted, but not sent: the input box can no longer be seen.",
          );
        continue;
      }
      const settled = overdue || (draft !== "" && now > seen.at + STEADY_MS);
      if (draft !== "" && (!boxHolds(draft, text) || boxLostStart(draft, text))) {
        if (settled)
          return unconfirmed(
            "draft",
            "The prompt was pasted, but not sent: the input box holds other text, or only a part of it.",
          );
        continue;
      }
      if (!settled && !boxShowsEnd(draft, text)) continue;
      landedAt ??= now;
      if (settled || (unchanged && now >= landedAt + pauseMs)) return null;
    }
  }

  private async awaitTurn(pressEnter: boolean): Promise<Receipt> {
    const { tracker, text } = this;
    const { record } = tracker;
    const transcript = tracker.reading?.transcript ?? "";
    const enteredAt = performance.now();
    tracker.stirredAt = Date.now();
    if (pressEnter) await this.send(["\r"], false);
    let deadline = enteredAt + TURN_MS + this.allowanceMs;
    let repeat = { at: enteredAt + REPEAT_ENTER_MS + this.allowanceMs / 4, after: REPEAT_ENTER_MS };
    let held = (tracker.reading?.draft ?? "") !== "";
    for (;;) {
      const pause = Math.min(LOOK_EVERY_MS + Math.floor((performance.now() - enteredAt) / 8), 200);
      await this.core.fleet.until(record, () => this.acceptedIn !== null, AbortSignal.timeout(pause));
      if (this.acceptedIn === null) await tracker.lookNow();
      if (this.acceptedIn !== null) return { status: "accepted", reason: null, message: null, turn: this.acceptedIn };

      if (this.reportedPart) return unconfirmed("cut", "The agent took only a part of the prompt.");

      const now = performance.now();
      const holds = boxHolds(tracker.reading?.draft ?? "", text);
      held ||= holds;
      if (held && !holds && now > enteredAt + STEADY_MS)
        this.noteUnseenTurn(transcript, Date.now() - Math.round(now - enteredAt));
      // An agent that is still loading keeps the prompt until it is done.
      if (tracker.reading?.chore) deadline = Math.min(Math.max(deadline, now + TURN_MS), enteredAt + LOADING_MS);
      const observed = this.observed(held && !holds, now - enteredAt, now > deadline);
      if (observed) return observed;
      if (!record.run) return unconfirmed(record.state, `${record.name} ended as the prompt went in.`);
      if (now > deadline) {
        const where = holds ? "It is still in the input box, which ignored Enter." : "No turn was seen to start.";
        return unconfirmed(holds ? "enter-ignored" : "no-turn", `The prompt went in. ${where}`);
      }
      const unmoved = holds && record.observation.turn === this.turnBefore;
      if (pressEnter && unmoved && now >= repeat.at && !hazard(gateFacts(tracker))) {
        await this.send(["\r"], false);
        repeat = { at: performance.now() + 2 * repeat.after, after: 2 * repeat.after };
      }
    }
  }

  /** The receipt for a prompt that was seen to go in, once no report of it is to be expected. */
  private observed(leftBox: boolean, elapsedMs: number, overdue: boolean): Receipt | null {
    const { reportsPrompts, record } = this.tracker;
    const { turn, turnStartedAt } = record.observation;
    const started = turn > this.turnBefore;
    const receipt: Receipt = {
      status: "observed",
      reason: null,
      message: null,
      turn: started || this.wasWorking ? turn : null,
    };
    // A command, or a prompt that joins a running turn, starts no turn. It shows only by leaving the box.
    if (isCommand(this.text)) return started || leftBox ? receipt : null;
    if (this.wasWorking) return (started || leftBox) && (!reportsPrompts || elapsedMs > REPORT_MS) ? receipt : null;
    const unreported = !reportsPrompts || this.reportedOtherWords || turnStartedAt === null || overdue;
    return started && unreported ? receipt : null;
  }

  /** By the screen alone, a turn can begin and end between two looks. */
  private noteUnseenTurn(before: string, enteredAt: number): void {
    const { tracker, text } = this;
    const { reading, record } = tracker;
    const unseen =
      record.observation.turn === this.turnBefore && !this.wasWorking && !tracker.reportsPrompts && !isCommand(text);
    if (!unseen || reading?.activity !== "idle" || !showsReply(before, reading.transcript, text)) return;
    // Before the reply was drawn, whatever the clock has done since Enter.
    const at = Math.min(enteredAt, (tracker.sight?.drawnAt ?? enteredAt) - 1);
    tracker.hear([{ source: "transcript", at, signal: { type: "working", silentEnd: true } }]);
  }

  // Enter goes as a paste too: a key would reach every pane of a synchronised window.
  private async send(texts: string[], bracketed: boolean): Promise<void> {
    const { server, run } = this.tracker;
    if (run.pane) await server.mux.paste(run.pane, texts, bracketed);
    this.typed = true;
  }
}
