// Answers dialogs, on a person's word. Each key is sent only after a fresh look.
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentRecord } from "../../model/agent.ts";
import { planAnswer } from "../../model/answer.ts";
import { RadarError } from "../../model/errors.ts";
import { refuseText, withLineFeeds } from "../../model/prompt.ts";
import type { DialogReading } from "../../model/screen/types.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";
import { BETWEEN_KEYS_MS, press, watchFor, withAgent } from "./keys.ts";

export interface Answered {
  dialog: string;
  choice: string | null;
  /** Words that go with a denial, to be sent as the next prompt. */
  thenSay: string | null;
}

/** Agents ignore keys for a moment after a dialog opens, against typing that was meant for the input box. */
const DIALOG_DEAF_MS = 600;

export class Dialogs {
  private readonly core: Core;

  constructor(core: Core) {
    this.core = core;
  }

  answer(record: AgentRecord, params: Params<"radar.agent.answer">): Promise<Answered> {
    // With no id given, the dialog meant is the one known when the request came.
    const meant = params.dialog ?? this.core.observer.trackerOf(record)?.dialog()?.id;
    const text = params.text === undefined ? undefined : withLineFeeds(params.text);
    const refusal = text === undefined ? null : refuseText(text, false);
    if (refusal) throw new RadarError("bad_text", refusal.message);
    return withAgent(this.core, record, async (tracker) => {
      // A report of a dialog can come a moment before its drawing.
      if (record.state === "blocked" && record.reason !== "usage-limit")
        await watchFor(tracker, () => tracker.dialog() !== null);
      const { id, choices } = this.dialogMeant(tracker, meant);
      const plan = planAnswer(choices, tracker.record.observation.verdict.reason, params.choice, text);
      await sleep(Math.max(0, (tracker.sight?.since ?? 0) + DIALOG_DEAF_MS - Date.now()));
      await tracker.lookNow();
      this.dialogMeant(tracker, id);
      if (plan.action === "dismiss") await press(tracker, ["Escape"]);
      else if (plan.action === "choose") await this.choose(tracker, id, plan.index);
      else await this.write(tracker, id, plan.index, plan.text);

      const last = plan.action === "write" ? tracker.dialog()?.id : id;
      if (!(await watchFor(tracker, () => !record.run || tracker.dialog()?.id !== last || tracker.dialog() === null))) {
        throw new RadarError(
          "answer_unconfirmed",
          `The keys were sent, and the dialog is still up. Look at it: radar attach ${record.name}`,
        );
      }
      const dismissed = plan.action === "dismiss";
      return {
        dialog: id,
        choice: dismissed ? null : (choices[plan.index]?.label ?? null),
        thenSay: dismissed ? plan.thenSay : null,
      };
    });
  }

  private dialogMeant(tracker: Tracker, meant: string | undefined): DialogReading & { id: string } {
    const { name, state } = tracker.record;
    const dialog = tracker.dialog();
    if (dialog && (meant === undefined || dialog.id === meant)) return dialog;
    if (!dialog) throw new RadarError("no_dialog", `${name} shows no dialog (it is ${state}), so nothing was sent.`);
    throw new RadarError(
      "dialog_changed",
      `${name} now shows another dialog, so nothing was chosen. See "radar agent get ${name}".`,
    );
  }

  private async choose(tracker: Tracker, id: string, index: number): Promise<void> {
    const { choices } = this.dialogMeant(tracker, id);
    const number = choices[index]?.number ?? null;
    // Where the selection cannot be read, a digit is the one key whose meaning does not depend on it.
    if (number !== null && number < 10 && choices.every(({ selected }) => selected === null))
      await press(tracker, [String(number)]);
    else await this.select(tracker, id, index).then(() => press(tracker, ["Enter"]));
  }

  /** One step at a time, each checked on the screen, so that Enter never lands on another choice. */
  private async select(tracker: Tracker, id: string, index: number): Promise<void> {
    const selected = (): number => tracker.dialog()?.choices.findIndex((choice) => choice.selected) ?? -1;
    const { across, choices } = this.dialogMeant(tracker, id);
    for (let steps = 0, at = selected(); at !== index; steps++, at = selected()) {
      const key = across ? (at < index ? "Right" : "Left") : at < index ? "Down" : "Up";
      const moved =
        at !== -1 &&
        steps < choices.length &&
        (await press(tracker, [key]).then(() => watchFor(tracker, () => selected() !== at)));
      if (!moved)
        throw new RadarError(
          "answer_unconfirmed",
          `Radar could not move to that choice, and chose nothing. Answer it there: radar attach ${tracker.record.name}`,
        );
    }
    // The words of a dialog can change with its selection. Its choices do not.
    const labels = (dialog: DialogReading | null): string =>
      JSON.stringify(dialog?.choices.slice(0, -1).map(({ label }) => label));
    if (labels(tracker.dialog()) !== labels({ text: "", choices })) this.dialogMeant(tracker, id);
  }

  private async write(tracker: Tracker, id: string, index: number, text: string): Promise<void> {
    const { run, server, kind } = tracker;
    const { choices } = this.dialogMeant(tracker, id);
    if (choices.every(({ selected }) => selected === null)) await this.choose(tracker, id, index);
    else await this.select(tracker, id, index);
    if (kind.input?.openField) await press(tracker, [kind.input.openField]);
    await sleep(BETWEEN_KEYS_MS);
    await tracker.lookNow();
    const before = tracker.sight?.drawnAt;
    if (run.pane && tracker.dialog()) await server.mux.paste(run.pane, [text], true);
    if (!(await watchFor(tracker, () => tracker.sight?.drawnAt !== before))) return;
    await sleep(BETWEEN_KEYS_MS);
    await tracker.lookNow();
    if (tracker.record.observation.verdict.reason === "question") await press(tracker, ["Enter"]);
  }
}
