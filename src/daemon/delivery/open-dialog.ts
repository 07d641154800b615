import { isSameRequest, numberOf } from "../../model/answer.ts";
import { RadarError } from "../../model/errors.ts";
import type { Choice, DialogReading } from "../../model/screen/types.ts";
import type { Tracker } from "../observe/tracker.ts";
import { BETWEEN_KEYS_MS, press, watchFor } from "./keys.ts";

/** How long another dialog, or a screen that no rule reads, must last: redraws pass through both. */
const HOLD_MS = 250;
const MAX_STEPS = 64;
const END_ROW = Number.POSITIVE_INFINITY;

export function dialogChanged(name: string): RadarError {
  return new RadarError(
    "dialog_changed",
    `${name} now shows another dialog, so nothing was chosen. See "radar agent get ${name}".`,
  );
}

export class OpenDialog {
  /** Words typed into a field can rewrite any part of the dialog. */
  private writing = false;

  constructor(
    private readonly tracker: Tracker,
    private readonly first: DialogReading,
  ) {}

  /**
   * Goes once round a list that scrolls, which wraps at its top. It never tries for an end: a key that seems to do
   * nothing may only be late, and would move the cursor under the Enter that follows.
   */
  async wholeList(): Promise<Choice[]> {
    const home = this.cursor();
    if (home === null || !this.first.choices[0]?.number) return this.first.choices;
    const seen = new Map(this.first.choices.map((choice) => [choice.number, choice]));
    for (let steps = 0; steps === 0 || this.cursor() !== home; steps++) {
      if (steps >= MAX_STEPS || !(await this.step("Up"))) throw this.stuck("see all the choices");
      for (const choice of this.now().choices)
        if (choice.selected || !seen.has(choice.number)) seen.set(choice.number, choice);
    }
    return [...seen.values()].sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
  }

  /** Enter follows only once the page that confirms a refusal has been seen: a page earlier it would approve. */
  async dismiss(): Promise<void> {
    if (this.first.confirmsRefusal) return this.finish("Enter");
    await this.finish("Escape");
    const next = this.tracker.dialog();
    if (next?.confirmsRefusal) await new OpenDialog(this.tracker, next).dismiss();
  }

  async choose(choice: Choice, index: number): Promise<void> {
    if (this.first.typed !== undefined) await this.type(choice.key ?? String(choice.number));
    await this.finish(this.first.typed === undefined ? await this.keyFor(choice, index) : "Enter");
    // Someone's key that a busy agent had not yet drawn can move the selection under the Enter.
    const took = this.tracker.dialog()?.confirms;
    if (took && !took.startsWith(choice.label.split("…")[0] ?? ""))
      throw new RadarError(
        "dialog_changed",
        `${this.tracker.record.name} took "${took}" in place of "${choice.label}", and asks to confirm that. Nothing is approved yet. Answer "cancel", then try again.`,
      );
  }

  async write(choice: Choice, index: number, text: string): Promise<void> {
    if (this.first.typed !== undefined) await this.type(String(choice.number));
    await this.fill(choice, index, text);
    await this.finish("Enter");
  }

  /** Leaves exactly the wanted choices ticked, and ends the question. */
  async tick(all: readonly Choice[], wanted: readonly Choice[], words: [Choice, string] | null): Promise<void> {
    if (this.first.typed !== undefined) {
      await this.type([...wanted, ...(words ? [words[0]] : [])].map(({ number }) => number).join(","));
      if (words) await this.fill(words[0], 0, words[1]);
      return this.finish("Enter");
    }
    // A choice that stands for all the others follows them, and they follow it.
    const isAll = ({ label }: Choice): boolean => /^all of the above$/i.test(label);
    const everything = wanted.find(isAll);
    for (const choice of everything ? [everything] : all) {
      const ticked = wanted.includes(choice);
      if ((!ticked && (isAll(choice) || !choice.checked)) || choice === words?.[0]) continue;
      const key = await this.keyFor(choice, 0);
      const isRight = (): boolean => this.at(choice.number)?.checked === ticked;
      if (isRight()) continue;
      await this.press(this.first.tickKey ?? key);
      if (!(await watchFor(this.tracker, isRight))) throw this.stuck(`tick "${choice.label}"`);
    }
    const { endKey } = this.first;
    if (words) {
      await this.fill(words[0], 0, words[1]);
      if (endKey) await this.press("Enter");
      if (!(await watchFor(this.tracker, () => !!this.at(words[0].number)?.checked))) throw this.stuck("add the words");
    }
    if (!endKey) await this.moveTo(END_ROW);
    await this.finish(endKey ?? "Enter");
  }

  /** The dialog as it is now, if it is still this one. */
  private now(): DialogReading {
    const dialog = this.tracker.dialog();
    const stillAsks = this.writing && this.tracker.record.reason === "question";
    if (dialog && !dialog.obstacle && (stillAsks || isSameRequest(this.first, dialog))) return dialog;
    throw dialogChanged(this.tracker.record.name);
  }

  private at(number: number | null): Choice | undefined {
    return this.tracker.dialog()?.choices.find((choice) => choice.number === number);
  }

  private cursor(): number | null {
    const { choices = [], onEndRow } = this.tracker.dialog() ?? {};
    const index = choices.findIndex(({ selected }) => selected);
    return onEndRow ? END_ROW : choices[index] ? numberOf(choices[index], index) : null;
  }

  private async press(key: string): Promise<void> {
    await press(this.tracker, [this.now().keys?.[key] ?? key]);
  }

  /** An agent draws its cursor before it has finished with the key, and a key that overtakes that can be misread. */
  private async step(key: string): Promise<boolean> {
    const from = this.cursor();
    await this.press(key);
    if (!(await watchFor(this.tracker, () => ![from, null].includes(this.cursor())))) return false;
    await this.tracker.clock.sleep(BETWEEN_KEYS_MS);
    await this.tracker.lookNow();
    return watchFor(this.tracker, () => this.cursor() !== null);
  }

  private async moveTo(place: number): Promise<void> {
    const [back, forward] = this.first.across ? ["Left", "Right"] : ["Up", "Down"];
    for (let steps = 0, at = this.cursor(); at !== place; steps++, at = this.cursor()) {
      const moved = at !== null && steps < MAX_STEPS && (await this.step(at < place ? forward : back));
      if (!moved) throw this.stuck("move to that choice");
    }
  }

  /** Gets ready to pick a choice, and gives the key that will. */
  private async keyFor(choice: Choice, index: number): Promise<string> {
    if (this.first.ownKeys && choice.key) return choice.key;
    // Where the selection cannot be read, a digit is the one key whose meaning does not depend on it.
    if (this.cursor() === null && choice.number !== null && choice.number < 10) return String(choice.number);
    await this.moveTo(numberOf(choice, index));
    const label = this.now().choices.find(({ selected }) => selected)?.label ?? "";
    // A label that was out of sight may be cut short where it is drawn.
    const isIt = label === choice.label || (label.endsWith("…") && choice.label.startsWith(label.slice(0, -1)));
    if (!isIt) throw dialogChanged(this.tracker.record.name);
    return "Enter";
  }

  /** Leaves exactly this at the dialog's prompt. */
  private async type(keys: string): Promise<void> {
    const typed = (): string | undefined => this.tracker.dialog()?.typed;
    const stale = Array.from(this.now().typed ?? "", () => "Backspace");
    for (const key of [...stale, ...keys]) {
      const before = typed();
      await this.press(key);
      await watchFor(this.tracker, () => ![before, undefined].includes(typed()));
    }
    if (typed() !== keys) throw this.stuck("type that choice");
  }

  /** Opens a choice's field, and pastes the words into it. */
  private async fill(choice: Choice, index: number, text: string): Promise<void> {
    const { tracker } = this;
    const { run, server, kind } = tracker;
    const { typed, takesWords } = this.first;
    const key = takesWords ? undefined : typed === undefined ? await this.keyFor(choice, index) : null;
    // With the cursor on it, the field is open, unless the kind has a key for that.
    const opens = key === null ? "Enter" : key === "Enter" ? kind.input?.openField : key;
    if (opens) await this.press(opens);
    this.writing = true;
    await this.tracker.clock.sleep(BETWEEN_KEYS_MS);
    await tracker.lookNow();
    const before = this.now().words;
    if (run.pane) await server.mux.paste(run.pane, [text], true);
    if (!(await watchFor(tracker, () => (tracker.dialog()?.words ?? before) !== before)))
      throw this.stuck("add the words");
    await this.tracker.clock.sleep(BETWEEN_KEYS_MS);
    await tracker.lookNow();
  }

  /** Presses the key that answers, and returns once the dialog has gone or has given way to another. */
  private async finish(key: string): Promise<void> {
    const { tracker } = this;
    const { record } = tracker;
    const last = this.now();
    const { serial, digest } = record.dialog;
    await this.press(key);
    let goneAt: number | null = null;
    const isOver = (): boolean => {
      const { dialog, activity } = tracker.reading ?? {};
      if (record.run !== tracker.run || (activity && !dialog)) return true;
      // The very same request again is told by its serial.
      const looksAlike = record.dialog.digest === digest || (!!last.call && dialog?.words === last.words);
      const isRepeat = record.dialog.serial !== serial && looksAlike;
      const sharesChoice = dialog?.choices.some(({ label }) => last.choices.some((choice) => choice.label === label));
      const isOther =
        !dialog || !isSameRequest(last, dialog) || (last.choices.length > 1 && !last.scrolls && !sharesChoice);
      goneAt = isRepeat || isOther ? (goneAt ?? this.tracker.clock.monotonic()) : null;
      return goneAt !== null && this.tracker.clock.monotonic() - goneAt >= HOLD_MS;
    };
    if (await watchFor(tracker, isOver)) return;
    throw new RadarError(
      "answer_unconfirmed",
      `${key} was sent, and the dialog is still up. ${record.name} may have other key bindings for its dialogs. Look at it: radar attach ${record.name}`,
    );
  }

  private stuck(what: string): RadarError {
    const { name } = this.tracker.record;
    return new RadarError(
      "answer_unconfirmed",
      `Radar could not ${what}, and gave no answer. ${name} may have other key bindings for its dialogs. Answer it there: radar attach ${name}`,
    );
  }
}
