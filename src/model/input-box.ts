// The form in which a prompt goes into an input box, and whether what a box or a report shows is that prompt.
import type { Pieces } from "./input.ts";

/** With a trailing space where Enter would otherwise take a completion, or continue the line, and send nothing. */
export function boxText(text: string): string {
  let start = text.length;
  while (start > 0 && !/\s/.test(text[start - 1] ?? "")) start--;
  const lastWord = text.slice(start);
  return /^[@$]|^[^\p{L}\p{N}]+@|\\$/u.test(lastWord) ? `${text} ` : text;
}

/** The same, for an agent that completes a word with a slash anywhere in a prompt. */
export const endingSlashWord = (text: string): string => (/\s\/\S{0,200}$/.test(text.slice(-202)) ? `${text} ` : text);

/** Line by line, since the segmenter's time grows with the square of what it is given. */
function* graphemesOf(text: string): Generator<string> {
  const segmenter = new Intl.Segmenter();
  for (const line of text.split(/(?<=\n)/)) for (const { segment } of segmenter.segment(line)) yield segment;
}

/** A tab widens to this before the agent measures the paste. Nothing else counts for more. */
const TAB_WIDTH = 4;

/** Cuts text into pastes that join to exactly that text. */
export function pastePieces(text: string, limits: Pieces | undefined): string[] {
  if (!limits || text.length > limits.maxLength * limits.most) return [text];
  // Most prompts are one short line, and the segmenter is slow to load.
  if (text.length * TAB_WIDTH <= limits.maxLength && !text.includes("\n")) return [text];
  const pieces: string[] = [];
  let piece = "";
  let [width, breaks, afterBreak] = [0, 0, false];
  const encoder = new TextEncoder();
  for (const segment of graphemesOf(text)) {
    const isFull = width >= limits.maxLength || (segment === "\n" && breaks === limits.maxLineBreaks);
    if (isFull && !(limits.apart && afterBreak)) {
      if (pieces.push(piece) >= limits.most) return [text];
      [piece, width, breaks] = ["", 0, 0];
    }
    piece += segment;
    width += segment === "\t" ? TAB_WIDTH : limits.apart ? encoder.encode(segment).length : segment.length;
    afterBreak = segment === "\n";
    if (afterBreak) breaks++;
  }
  return [...pieces, piece];
}

/** Letters, digits and ASCII signs survive every input box unchanged: wrapping, tabs and emoji do not. */
function essence(text: string): string {
  return text.normalize("NFC").replace(/[^\p{L}\p{N}!-~]+/gu, "");
}

const PASTE_PLACEHOLDER = /\[\s*(?:paste|\.\.\.truncated)[^\]]{0,80}\]/giu;

const hasPlaceholder = (draft: string): boolean => draft.search(PASTE_PLACEHOLDER) !== -1;
const mayHaveScrolled = (draft: string): boolean => draft.split("\n").length > 2;

/** Whether an input box shows this prompt, or the part of it that fits, and nothing else. */
export function boxHolds(draft: string, prompt: string): boolean {
  if (draft.trim() === "") return false;
  const whole = essence(prompt);
  return draft.split(PASTE_PLACEHOLDER).every((part) => whole.includes(essence(part)));
}

/** Keys that a person slips in are few. More than this is a plugin's own wrapping. */
const MAX_STRAY = 200;

/** How a prompt that an agent reported compares with the one that was sent. */
export type Likeness = "same" | "changed" | "cut" | "other";

export function likeness(reported: string, prompt: string): Likeness {
  const [got, sent] = [essence(reported), essence(prompt)];
  if (got === sent) return "same";
  if (got.includes(sent)) return got.length - sent.length > MAX_STRAY ? "same" : "changed";
  if (sent.includes(got)) return "cut";
  // Keys in the middle leave both ends as they were.
  let [start, end] = [0, 0];
  while (got[start] === sent[start]) start++;
  while (start + end < Math.min(got.length, sent.length) && got.at(-1 - end) === sent.at(-1 - end)) end++;
  return start + end >= sent.length ? "changed" : "other";
}

/** Whether the whole paste has arrived, with nothing after it: the box ends in its last words, or in a placeholder. */
export function boxShowsEnd(draft: string, prompt: string): boolean {
  if (draft.trim() === "") return false;
  const [last, whole] = [essence(draft.split(PASTE_PLACEHOLDER).at(-1) ?? ""), essence(prompt)];
  if (hasPlaceholder(draft)) return whole.endsWith(last);
  const ending = essence(prompt.slice(-200)).slice(-40);
  // A box that has scrolled through short lines has room for less than that.
  return last.endsWith(ending) || (mayHaveScrolled(draft) && last !== "" && ending.endsWith(last));
}

/** Whether a transcript has grown by this prompt and a reply to it: a whole turn, too short to have been seen. */
export function showsReply(before: string, after: string, prompt: string): boolean {
  const opening = essence(prompt.trimStart().split("\n", 1)[0] ?? "").slice(0, 24);
  const shown = essence(after);
  const at = opening === "" || before === after ? -1 : shown.lastIndexOf(opening);
  return at !== -1 && !essence(prompt).startsWith(shown.slice(at));
}

/** A box too short to have scrolled, that lacks the prompt's beginning, has lost it. */
export function boxLostStart(draft: string, prompt: string): boolean {
  if (draft.trim() === "" || hasPlaceholder(draft) || mayHaveScrolled(draft)) return false;
  return !essence(prompt).startsWith(essence(draft));
}

/** For an agent whose dialogs take a paste of one character for that key, where "1" or "y" approves. */
export const neverOneKey = (text: string): string => (text.length === 1 ? `${text} ` : text);
