// The board's rows, and the sheet of its chosen item.
import { inKeys } from "../../../dashboard/advice.ts";
import type { Dashboard } from "../../../dashboard/state.ts";
import type { Ink } from "../../../dashboard/style/theme.ts";
import { paragraph } from "../../../dashboard/widgets/shapes.ts";
import { age, oneLine } from "../../../model/words.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { clip, pad, sanitise } from "../../../terminal/text.ts";
import type { Item, ItemState } from "../protocol.ts";
import { costOf, itemFacts, statusOf, warningOf } from "../shown.ts";

export const LOOKS: Record<ItemState, [mark: string, ink: Ink]> = {
  review: ["◆", "done"],
  failed: ["✖", "failed"],
  landing: ["↑", "accent"],
  running: ["⣷", "working"],
  queued: ["·", "muted"],
  landed: ["✓", "subtle"],
  cancelled: ["⊘", "subtle"],
};
const [COST, LABEL] = [7, 9];

const isBlocked = ({ agents }: Dashboard, item: Item): boolean =>
  item.state === "running" && agents.get(item.agent ?? "")?.state === "blocked";

const statusInk = (state: Dashboard, item: Item): Ink =>
  item.state === "failed" ? "error" : warningOf(item) || isBlocked(state, item) ? "warning" : "subtle";

/** What it waits for follows its text, and gets the room that it needs first. */
export function itemRow(state: Dashboard, item: Item, nameWidth: number, width: number): Line {
  const { theme } = state;
  const [mark, ink] = isBlocked(state, item) ? (["◐", "blocked"] as const) : LOOKS[item.state];
  const room = Math.max(0, width - nameWidth - COST - 6);
  const status = clip(sanitise(oneLine(statusOf(item) ?? "", 200)), room > 60 ? Math.floor(0.6 * room) : room);
  const left = room - status.length - (status ? 2 : 0);
  const text = left >= 12 ? pad(clip(sanitise(oneLine(item.text, 200)), left), left) + (status ? "  " : "") : "";
  const isOver = item.state === "landed" || item.state === "cancelled";
  return [
    span(` ${mark} `, theme[ink]),
    span(pad(clip(item.name, nameWidth), nameWidth + 2), isOver ? theme.subtle : undefined),
    span(text, isOver ? theme.subtle : theme.muted),
    span(text ? status : pad(status, room), theme[statusInk(state, item)]),
    span(costOf(item).padStart(COST), theme.subtle),
  ];
}

/** `most` is how many lines its text and its status may each take. */
export function itemSheet(state: Dashboard, item: Item, width: number, most: number): Line[] {
  const { theme, keymap, now } = state;
  const status = [item.note, statusOf({ ...item, note: null })].filter((text) => text !== null);
  const labelled = (label: string, text: string): Line[] =>
    paragraph(text, width - LABEL, most, theme.muted).map((line, row) => [
      span(pad(row === 0 ? label : "", LABEL), theme.subtle),
      ...line,
    ]);
  const text = item.text.split("\n").flatMap((line) => (line.trim() ? paragraph(line, width, most) : [[]]));
  const parts = [
    text.length > most ? [...text.slice(0, most - 1), [span("…", theme.subtle)]] : text,
    [
      ...status.flatMap((one) => paragraph(inKeys(keymap, one), width, most, theme[statusInk(state, item)])),
      ...item.needs_review.flatMap((why) => paragraph(`Needs your review: ${why}`, width, most, theme.warning)),
    ],
    itemFacts(item).flatMap(([label, value]) => (value ? labelled(label, value) : [])),
    item.history.toReversed().flatMap(({ at, what }) => labelled(`${age(now - Date.parse(at))} ago`, what)),
  ];
  return parts.filter((part) => part.length > 0).flatMap((part, at) => (at > 0 && most > 2 ? [[], ...part] : part));
}
