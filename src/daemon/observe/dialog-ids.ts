import type { AgentRecord } from "../../model/agent.ts";
import { isSameRequest } from "../../model/answer.ts";
import type { AgentChange } from "../../model/changes.ts";
import type { ScreenReading } from "../../model/screen/types.ts";
import { hash } from "../../system/digest.ts";

/** Gives each new dialog an id of its own, and counts one that came straight after another. */
export function dialogChange(
  record: AgentRecord,
  reading: ScreenReading,
  before: ScreenReading | undefined,
): AgentChange | null {
  const { dialog, activity, detail } = reading;
  if (activity === null) return null;
  const digest = dialog && hash(dialog.words.replace(/\s+/g, ""), 8);
  const { digest: last } = record.dialog;
  const asksAnother = dialog && before?.dialog && !isSameRequest(before.dialog, dialog);
  // A resize or a scrolling list redraws one request in other words.
  if (last && dialog?.call && dialog.call === before?.dialog?.call) return null;
  // Two requests can differ only in a part that is not on the screen.
  if (digest === last && !(asksAnother && dialog.call && before.dialog?.call)) return null;
  // A resize can change a dialog's words, but hardly what it asks.
  return { type: "dialog", digest, followsAnother: !!(last && asksAnother && detail !== before.detail) };
}
