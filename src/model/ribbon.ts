// The line that shows while an agent has the screen.
import { type Showable, shownState } from "./state.ts";
import { MARKS, stateWords } from "./words.ts";

export interface Ribbon {
  left: string;
  /** How many others need the user. Empty if none does. */
  urgent: string;
  right: string;
  flash: boolean;
}

export interface RibbonFacts {
  subject: (Showable & { name: string }) | string;
  others: number;
  keys: Record<"back" | "next_urgent" | "help", string>;
  note: string | null;
  flash: boolean;
}

export function ribbonOf({ subject, others, keys, note, flash }: RibbonFacts): Ribbon {
  const title =
    typeof subject === "string" ? subject : `${MARKS[shownState(subject)]} ${subject.name} · ${stateWords(subject)}`;
  return {
    left: note ? `${title} · ${note}` : title,
    urgent: others > 0 ? `${others} ${others === 1 ? "needs" : "need"} you ${keys.next_urgent}`.trim() : "",
    right: [keys.help && `${keys.help} help`, keys.back && `${keys.back} back`].filter(Boolean).join("  "),
    flash,
  };
}
