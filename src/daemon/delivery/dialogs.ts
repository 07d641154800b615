// Answers dialogs, on a person's word. Each key is sent only after a fresh look.

import { setTimeout as sleep } from "node:timers/promises";
import type { AgentRecord } from "../../model/agent.ts";
import { type Answer, isNo, isReadyToSubmit, isYetToDraw, needsWholeList, planAnswer } from "../../model/answer.ts";
import { RadarError } from "../../model/errors.ts";
import { refuseText, withLineFeeds } from "../../model/prompt.ts";
import type { Choice, DialogReading } from "../../model/screen/types.ts";
import { isLockedOut } from "../../model/state.ts";
import type { Params } from "../../protocol/methods.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";
import { watchFor, withAgent } from "./keys.ts";
import { dialogChanged, OpenDialog } from "./open-dialog.ts";

export interface Answered {
  dialog: string;
  choice: string | null;
  /** Words that go with a denial, to be sent as the next prompt. */
  thenSay: string | null;
}

/** Agents ignore keys for a moment after a dialog opens, against typing that was meant for the input box. */
const DIALOG_DEAF_MS = 600;
const REPORT_LAG_MS = 500;

/** Gives the labels chosen, or null for a dismissal. */
async function carryOut(open: OpenDialog, choices: readonly Choice[], plan: Answer): Promise<string | null> {
  if (plan.action === "dismiss") return open.dismiss().then(() => null);
  const at = (index: number): Choice => choices[index] as Choice;
  if (plan.action === "tick") {
    const wanted = plan.indexes.map(at);
    await open.tick(choices, wanted, plan.words && [at(plan.words.index), plan.words.text]);
    return [...wanted, ...(plan.words ? [at(plan.words.index)] : [])].map(({ label }) => label).join(", ");
  }
  if (plan.action === "choose") await open.choose(at(plan.index), plan.index);
  else await open.write(at(plan.index), plan.index, plan.text);
  return at(plan.index).label;
}

export function answerDialog(core: Core, record: AgentRecord, params: Params<"radar.agent.answer">): Promise<Answered> {
  // With no id given, the dialog meant is the one known when the request came.
  const meant = params.dialog ?? core.observer.trackerOf(record)?.dialog()?.id;
  const text = params.text === undefined ? undefined : withLineFeeds(params.text);
  const refusal = text === undefined ? null : refuseText(text, false);
  if (refusal) throw new RadarError("bad_text", refusal.message);
  return withAgent(core, record, async (tracker) => {
    // A report of a dialog can come a moment before its drawing.
    if (record.state === "blocked" && !isLockedOut(record.reason))
      await watchFor(tracker, () => tracker.dialog() !== null);
    const { id, obstacle } = dialogMeant(tracker, meant);
    const refused = (cause: string): RadarError =>
      new RadarError("cannot_answer", `${record.name} ${cause}. Nothing was sent: radar attach ${record.name}`);
    if (obstacle) throw refused(obstacle);
    await sleep(Math.max(0, (tracker.sight?.since ?? 0) + DIALOG_DEAF_MS - core.clock.now()));
    await tracker.lookNow();
    const dialog = dialogMeant(tracker, id);
    const { reason } = record.observation.verdict;
    const open = new OpenDialog(tracker, dialog);
    const choices = needsWholeList(dialog, params.choice) ? await open.wholeList() : dialog.choices;
    if (dialog.unlisted && params.choice !== undefined && !isNo(params.choice)) throw refused(dialog.unlisted);
    const plan = planAnswer(choices, reason, params.choice, text);
    if (dialog.mustAnswer && plan.action === "dismiss")
      throw refused("has no key that dismisses this question. Give a choice, or --text");
    const choice = await carryOut(open, choices, plan);

    const review = reason === "question" && choice !== null && !isReadyToSubmit(dialog) && tracker.dialog();
    if (review && isReadyToSubmit(review))
      await carryOut(new OpenDialog(tracker, review), review.choices, { action: "choose", index: 0 });
    // The reply has its state, and the agent's own reports can trail its screen.
    await watchFor(tracker, () => !isYetToDraw(record), REPORT_LAG_MS);
    return { dialog: id, choice, thenSay: plan.action === "dismiss" ? plan.thenSay : null };
  });
}

function dialogMeant(tracker: Tracker, meant: string | undefined): DialogReading & { id: string } {
  const { name, state, detail } = tracker.record;
  const dialog = tracker.dialog();
  if (dialog && (meant === undefined || dialog.id === meant)) return dialog;
  if (dialog) throw dialogChanged(name);
  throw new RadarError(
    "no_dialog",
    state === "blocked"
      ? `${name} is blocked${detail ? ` (${detail})` : ""}, but shows no dialog that Radar can read, so nothing was sent. Look at it: radar attach ${name}`
      : `${name} shows no dialog (it is ${state}), so nothing was sent.`,
  );
}
