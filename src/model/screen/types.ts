import type { Activity, BlockReason, Outcome } from "../state.ts";

/** A pane's visible rows as plain text, with its title. */
export interface Screen {
  title: string;
  lines: readonly string[];
  /**
   * The same rows with faint (SGR 2) text blanked, when the capture had styles.
   * It tells a placeholder or a suggestion from what a person typed.
   */
  solidLines?: readonly string[];
  /** The background colour under a character of `lines`, when the capture had styles. */
  backgroundAt?(row: number, index: number): string;
  /** The same, for the colour of the character itself. */
  colourAt?(row: number, index: number): string;
}

export interface Choice {
  label: string;
  /** The digit that the dialog prints before it, if any. */
  number: number | null;
  /** Null where the selection shows only as colour. */
  selected: boolean | null;
  /** Set in a question that takes several answers. */
  checked?: boolean;
  /** The letter that stands for it, in place of a number. */
  key?: string;
}

/** What a permission is for. */
export type Subject = "command" | "file" | "tool";

/** What a layout can know of its panel, beyond its rows. */
export interface DialogTraits {
  /** Part of what it asks is not in `text`. */
  cut?: boolean;
  /** The choices stand side by side. */
  across?: boolean;
  /** A choice's `key` answers by itself, wherever the selection is. */
  ownKeys?: boolean;
  /** Typing opens its field for words, from any choice. */
  takesWords?: boolean;
  /** No key dismisses it. */
  mustAnswer?: boolean;
  /** The list scrolls, so there may be more choices than these. */
  scrolls?: boolean;
  /** Choices are typed at a prompt and sent with Enter. This is what has been typed so far. */
  typed?: string;
  /** The cursor is on the row that ends a question with several answers. */
  onEndRow?: boolean;
  /** The key that ends such a question, where it has no row for that. */
  endKey?: string;
  /** The key that ticks a choice there, if that is not Enter. */
  tickKey?: string;
  /** It is the page that Esc at a permission leads to. Enter denies, and Esc would go back. */
  confirmsRefusal?: boolean;
  /** The page that asks to confirm the choice with this label, made in the dialog before it. */
  confirms?: string;
  /** What its hints name in place of the usual keys. */
  keys?: Partial<Record<string, string>>;
  /** Why no key would reach it, as the end of a sentence that starts with the agent's name. */
  obstacle?: string;
  /** The text of an input box that stands in front of it, and still takes keys. */
  draft?: string;
  /** Why it shows no choices, in the same form. It can still be dismissed. */
  unlisted?: string;
}

export interface DialogReading extends DialogTraits {
  /** What it asks, with its line breaks, and without its frame, choices and key hints. */
  text: string;
  /** All its words without selection marks, spinners or timers: stable for as long as it looks the same. */
  words: string;
  choices: Choice[];
  /** As much of the command or the file's name as it shows. */
  subject?: { type: Subject; shown: string };
  /** The tool call that `text` was completed from. */
  call?: string;
}

/** What one screen and its title say. */
export interface ScreenReading {
  /** Null when no rule matched. */
  activity: Activity | null;
  reason: BlockReason | null;
  /** One short line: what it asks for, the retry in progress, the error, or when a usage limit resets. */
  detail: string | null;
  /** The id of the rule that decided. */
  rule: string | null;
  /** An `idle` that a working agent could show too, because a draft hides the hint that would tell them apart. */
  weak: boolean;
  /** A `working` that is no turn, such as loading a conversation. */
  chore?: boolean;
  /** A `blocked` that only keeps prompts out. If the agent has a status, that says what it is doing. */
  aside?: boolean;
  /** It will go on by itself when its usage limit resets. */
  willResume?: boolean;
  /** The text in the input box: empty for none or a placeholder, null when no input box is visible. */
  draft: string | null;
  /** As in `Layout`. */
  blankRows?: number;
  /** Its input box is in a mode that drops pastes. This key leaves that mode. */
  insertKey?: string;
  /** Set whenever a dialog is open. */
  dialog: DialogReading | null;
  /** With `idle`: how the notice that closes the transcript says the last turn ended. */
  ending: Outcome | null;
  /** Background commands that the agent says it has running. */
  background: number | null;
  model: string | null;
  /** Its permission mode, where its input box shows one. */
  mode?: string;
  /** The transcript above the input box, without anything that ticks while the agent rests. */
  transcript: string;
}

/** Where a rule looks. All but `title`, `bottom` and `screen` are anchored on the live input area. */
export const REGIONS = ["title", "status", "input", "footer", "dialog", "screen", "notice", "bottom"] as const;
export type Region = (typeof REGIONS)[number];

export interface ChoiceList {
  choices: Choice[];
  /** The panel's row at which they start. */
  start: number;
}

/** A screen cut into its parts. Each is a list of rows, top to bottom. */
export interface Layout {
  transcript: readonly string[];
  /** The last item of the transcript. */
  notice: readonly string[];
  /** The live rows on or just above the input box, where a spinner turns. */
  status: readonly string[];
  /** Null when there is no input box. */
  draft: string | null;
  /** The empty rows after a draft, for a box that can take the key that sends it for a line break. */
  blankRows?: number;
  footer: readonly string[];
  /** What stands in the input box's place or floats over it, without its frame. */
  panel: readonly string[] | null;
  /** The panel's choices, where they are not the usual list with a cursor. */
  list?: ChoiceList;
  traits?: DialogTraits;
}
