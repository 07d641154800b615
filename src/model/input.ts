// How an agent takes input, and which of its keys may be pressed at a given moment.
import type { Refusal } from "./prompt.ts";

/** How one kind of agent takes input. */
export interface InputSpec {
  /** The least time between a paste and the key that sends it. */
  enterPauseMs: number;
  /** For a slow input box: how long it may take over each pasted line. */
  lineMs?: number;
  /** How much longer than later ones the first turn of a process may take to begin. */
  firstTurnMs?: number;
  /** False if its dialogs take every key that sends a prompt. Nothing is then typed into a running turn. */
  steers?: false;
  /**
   * A prompt that stays in its box may get another key. Only for an agent that was measured to send it once, however
   * many presses it reads together: one that is merely slow looks just like one that ignored the key.
   */
  bearsRepeats?: true;
  /** Its conversation is found by its first prompt, so no two of its kind get theirs at once. */
  oneAtATime?: boolean;
  /** Reads the agent's own settings. */
  keymap(agent: AgentSetup): Keymap;
  pieces?: Pieces;
  /** The text to paste, or why its input box cannot take this one. */
  forBox?(text: string): string | Refusal;
  /** A prompt without the parts that the agent adds or rewrites, so that what it reports compares with what was sent. */
  comparable?(text: string): string;
  /** The reason, if this screen ends with a hook's refusal of a prompt. For a kind that records none. */
  hookRefusal?(transcript: string): string | null;
  /** The key that opens a question's field for words, where selecting its choice does not. */
  openField?: string;
  /** Esc at a permission can lead to a page that confirms the refusal. */
  confirmsRefusals?: boolean;
  /** What Radar's extension takes, where it is loaded: a prompt's text, or an order to send what the input box holds. */
  inbox?: "text" | "submit";
}

/** Paste in pieces this small, if no more than `most` are needed. */
export interface Pieces {
  maxLength: number;
  maxLineBreaks: number;
  most: number;
  /**
   * For an agent that joins pastes which come close together: each goes in once the last has shown. `maxLength` is then
   * in bytes, and no piece but the last ends in a line break, which such an agent drops.
   */
  apart?: boolean;
}

/** What locates a running agent's settings. */
export interface AgentSetup {
  pid: number;
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  args: readonly string[];
}

/** One way to send what the input box holds. */
export interface SubmitKey {
  /** Null for an order to Radar's extension. */
  bytes: string | null;
  /** No dialog takes it for an answer. Only for what was measured with the real agent. */
  safe: boolean;
  /** At rest it does something else, or nothing. */
  onlyAtWork?: boolean;
  /** After a command it does something else, such as complete the word. */
  onlyPrompts?: boolean;
  /** False for a text that it would not send whole. */
  takes?(text: string): boolean;
}

/** A running agent's keys, as its user has set them. */
export interface Keymap {
  /** In the order in which they are tried. */
  submit: SubmitKey[];
  /** The keys that together end a turn. Empty if that has no key which Radar can press. */
  interrupt: string[];
  /** Erases a line of the input box. */
  erase?: string | undefined;
  /** Empties the input box at rest. Only for an agent that puts an interrupted prompt back there. */
  clear?: string;
  /** The same, for an agent that takes a run of backspaces for text. */
  clearAll?: string;
  /** In place of the kind's own, under these settings. */
  pieces?: Pieces;
  /** A background job that ends starts a turn, and so may bring up a dialog. */
  backgroundWakes?: boolean;
  /** Where the user binds keys. */
  file: string;
}

export interface Moment {
  working: boolean;
  /** A dialog could open before a key arrives. */
  mayAsk: boolean;
  command: boolean;
}

/** The keys that send the box's text now, and cannot answer a dialog. */
export function usableKeys({ submit }: Keymap, { working, mayAsk, command }: Moment): SubmitKey[] {
  return submit.filter(
    ({ safe, onlyAtWork, onlyPrompts }) => (safe || !mayAsk) && (working || !onlyAtWork) && !(command && onlyPrompts),
  );
}
