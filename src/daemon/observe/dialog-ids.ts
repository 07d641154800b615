import type { AgentRecord } from "../../model/agent.ts";
import { isSameRequest } from "../../model/answer.ts";
import type { ScreenReading } from "../../model/screen/types.ts";
import { hash } from "../../system/digest.ts";

/** Gives each new dialog an id of its own, and counts one that came straight after another. */
export function noteDialog(record: AgentRecord, reading: ScreenReading, before: ScreenReading | undefined): void {
  const { dialog, activity, detail } = reading;
  if (activity === null) return;
  const digest = dialog && hash(dialog.words.replace(/\s+/g, ""), 8);
  const { serial, digest: last } = record.dialog;
  const asksAnother = dialog && before?.dialog && !isSameRequest(before.dialog, dialog);
  // A resize or a scrolling list redraws one request in other words.
  if (last && dialog?.call && dialog.call === before?.dialog?.call) return;
  // Two requests can differ only in a part that is not on the screen.
  if (digest === last && !(asksAnother && dialog.call && before.dialog?.call)) return;
  // A resize can change a dialog's words, but hardly what it asks.
  if (last && asksAnother && detail !== before.detail) record.followUps++;
  record.dialog = { serial: digest ? serial + 1 : serial, digest };
}
